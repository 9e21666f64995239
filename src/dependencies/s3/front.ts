/** An `http` dependency's proxy and gateway before an S3 server, with S3's names for calls and its words for errors. */
import type { IncomingMessage } from "node:http";
import type { Connection } from "../../model/call.js";
import { INTERVENTIONS } from "../calls/calls.js";
import { CallLog } from "../calls/log.js";
import { type Arrival, Reporter } from "../calls/reporter.js";
import type { Instance } from "../dependency.js";
import { type OwnEndpoint, openEndpoints } from "../endpoints.js";
import { openGateway } from "../http/endpoint.js";
import { forwardTo } from "../http/forward.js";
import type { Backend } from "../http/gateway.js";
import { decodePart } from "../network/address.js";
import { passwordsIn, type Server } from "../network/server.js";
import { Bucket } from "./bucket.js";
import { answerError, answerFault, SLOW_DOWN } from "./errors.js";
import type { Objects } from "./objects.js";
import { operationOf } from "./operations.js";
import { BucketState } from "./state.js";

/** What an instance has to know of a server that holds other worlds' buckets too. */
export interface Sharing {
  /** The bucket that `setup` filled. Rows that it stored may name it, so it can be read. */
  template?: { name: string; objects: Objects };
}

class OperationReporter extends Reporter {
  override begin(connection: Connection, arrival: Arrival): ReturnType<Reporter["begin"]> {
    const { asked } = arrival;
    if (asked.kind !== "http") return super.begin(connection, arrival);
    const isCopy = asked.headers.some(([name]) => /^x-amz-copy-source$/i.test(name));
    return super.begin(connection, { ...arrival, asked: operationOf(asked.method, asked.path, isCopy) });
  }
}

export async function frontS3(server: Server, sharing?: Sharing): Promise<Instance> {
  const bucket = new Bucket(server);
  // A signature covers `Host`, and only a local server is sent the one that the service signed.
  const upstream = forwardTo({ ...server, hostname: "localhost" });

  function isOutOfBounds({ method = "", url = "" }: IncomingMessage): boolean {
    const { args, isWrite } = operationOf(method, url, false);
    const allowed = isWrite ? [bucket.name] : [bucket.name, sharing?.template?.name, ""];
    return !!sharing && !allowed.includes(args[0]);
  }

  async function open({ log, process }: Reporter): Promise<OwnEndpoint> {
    const reporter = new OperationReporter(log, process);
    let isReadOnly = false;
    const backend: Backend = {
      upstream: upstream.upstream,
      force: answerFault,
      serve(...call) {
        const [request, response] = call;
        if (isOutOfBounds(request)) answerError(response, 403, `This login has only the bucket ${bucket.name}`);
        else if (isReadOnly && operationOf(request.method ?? "", "", false).isWrite) {
          reporter.note("fault-met");
          answerError(response, 403, "The bucket is read-only");
        } else upstream.serve(...call);
      },
    };
    const endpoint = await openGateway(backend, { scheme: "http" }, reporter, SLOW_DOWN);
    const { url = "", host = "", port = 0 } = endpoint.fields;
    const [user, password] = [decodePart(server.parts.user), decodePart(server.parts.password)];
    return {
      ...endpoint,
      fields: { url, host, port, bucket: bucket.name, user, password, region: bucket.region },
      setFault(fault) {
        isReadOnly = fault?.kind === "read-only";
        return endpoint.setFault(fault);
      },
    };
  }

  const log = new CallLog(server.name, INTERVENTIONS);
  const endpoints = await openEndpoints(log, open);
  const isOurs = server.runBy !== "another";
  return {
    ...endpoints,
    secrets: passwordsIn(server.parts),
    upstream: { host: server.host, port: server.port },
    state: isOurs ? new BucketState(bucket, log, sharing?.template?.objects ?? new Map(), !server.runBy) : undefined,
    async close() {
      await endpoints.close();
      bucket.close();
      await upstream.close?.();
    },
  };
}
