import { headerValues } from "../util/http.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { showExchange } from "./show.js";
import { stakes } from "./stakes.js";

/** `probe-host-refused`. One allow-list is behind both probes, and no scenario's name would describe it. */
export function refusedHosts(evidence: Evidence): Charge[] {
  return observed(evidence, "leak").flatMap(({ podHostRefusals: refusals = [] }): Charge[] => {
    const [first] = refusals;
    if (!first) return [];
    const paths = [...new Set(refusals.map(({ request }) => request.path))].join(" and ");
    const message = `The service refuses ${paths} when \`Host\` is a pod's address, as it is in the kubelet's probes.`;
    const detail = [
      `Host: ${headerValues(first.request.headers, "host").join()}`,
      ...refusals.map((refusal) => showExchange(refusal, evidence.redactor)),
    ];
    const probes = refusals.map(({ request }) => request.path);
    return [{ rule: "probe-host-refused", message, detail, at: first.at, ...stakes(undefined, probes) }];
  });
}
