import type { Fault } from "../model/fault.js";
import type { CallLog } from "./calls/log.js";
import { Reporter } from "./calls/reporter.js";
import type { Endpoint, Instance } from "./dependency.js";

/** How the call log names the service. */
export const SERVICE = "service";

/** An endpoint, as the instance that it belongs to holds it. */
export interface OwnEndpoint extends Omit<Endpoint, "processName"> {
  setFault(fault: Fault | undefined): Promise<void>;
  close(): Promise<void>;
}

/** The part of an instance that is its endpoints. The first is the service's, and a fault is on all of them. */
export async function openEndpoints(
  log: CallLog,
  open: (reporter: Reporter) => Promise<OwnEndpoint>,
): Promise<Pick<Instance, keyof OwnEndpoint | "processName" | "addEndpoint" | "calls">> {
  const first = await open(new Reporter(log, SERVICE));
  const all = [first];
  let inForce: Fault | undefined;
  return {
    processName: SERVICE,
    fields: first.fields,
    usage: () => first.usage(),
    calls: log,
    async addEndpoint(processName) {
      const endpoint = await open(new Reporter(log, processName));
      all.push(endpoint);
      if (inForce) await endpoint.setFault(inForce);
      return { processName, fields: endpoint.fields, usage: () => endpoint.usage() };
    },
    async setFault(fault) {
      inForce = fault;
      await Promise.all(all.map((endpoint) => endpoint.setFault(fault)));
    },
    async close() {
      await Promise.all(all.map((endpoint) => endpoint.close()));
    },
  };
}
