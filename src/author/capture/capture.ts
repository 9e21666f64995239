import { once } from "node:events";
import { StartError } from "../../core/errors.js";
import { describeBytes, LIMITS } from "../../core/limits.js";
import { Redactor } from "../../core/redactor.js";
import { decodeBody } from "../../engine/client/http/body.js";
import { warmUp } from "../../engine/lifecycle/boot.js";
import { Session } from "../../engine/session.js";
import type { Project } from "../../model/config.js";
import type { Note } from "../../model/report.js";
import { withoutBrackets } from "../../util/host.js";
import { headerValues } from "../../util/http.js";
import { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { type Call, describeCall } from "../call.js";
import { isIncidental } from "../draft/select.js";
import { readPayload } from "../payload.js";
import { type Passage, startRelay } from "./relay.js";

export interface CaptureOptions {
  /** 0 takes a free one. */
  port: number;
  /** Ends the visit. Before the relay listens, it ends the start. */
  signal: AbortSignal;
  onListening(url: string): void;
  /** `POST /orders 201`, without the query, which may hold a credential. */
  onCall(line: string): void;
}

export interface Captured {
  calls: Call[];
  /** What was left out, and why. */
  notes: string[];
}

/** Starts a fresh world as `verify` does, and gives the calls that clients make to it until the signal. */
export async function captureVisit(project: Project, options: CaptureOptions): Promise<Captured> {
  const redactor = new Redactor();
  const setUp = new Set<string>();
  const onNote = ({ message, file }: Note): void => void setUp.add(file ? `${file}: ${message}` : message);
  try {
    const { calls, notes } = await Stage.use({ project, redactor, signal: options.signal, onNote }, (stage) =>
      stage.inWorld(async (world) => {
        await world.start();
        await warmUp(new Session({ ...stage.shared, recording: true, connected: new Set() }, world));
        return listen(world, { ...options, signal: stage.shared.signal }, redactor);
      }),
    );
    return { calls, notes: [...setUp, ...notes] };
  } catch (error) {
    if (!(error instanceof StartError)) throw error;
    throw new StartError(redactor.text(error.message), redactor.deep(error.details));
  }
}

function isWanted(passage: Passage): boolean {
  return passage.path.startsWith("/") && !isIncidental({ ...passage, headers: passage.request.headers });
}

async function listen(
  world: World,
  { port, signal, onListening, onCall }: CaptureOptions,
  redactor: Redactor,
): Promise<Captured> {
  const target = { host: withoutBrackets(world.url.hostname), port: Number(world.url.port) };
  const relay = await startRelay(target, port, (passage) => {
    if (isWanted(passage)) onCall(redactor.text(`${describeCall(passage)} ${passage.response?.status}`));
  });
  onListening(`http://127.0.0.1:${relay.port}`);
  if (!signal.aborted) await Promise.race([once(signal, "abort"), world.service.process.exited]);
  await relay.close();

  const calls: Call[] = [];
  const { exit } = world.service.process;
  const notes = exit ? [`The service ${exit.description}, which ended the capture.`] : [];
  for (const passage of relay.passages.filter(isWanted)) {
    const { method, path, request, response } = passage;
    if (!response) notes.push(`Left out ${describeCall(passage)}: it got no answer.`);
    else if (!request.complete || request.size > LIMITS.responseBytes) {
      notes.push(
        `Left out ${describeCall(passage)}: its body was cut short or is over ${describeBytes(LIMITS.responseBytes)}.`,
      );
    } else {
      const payload = await readPayload(
        headerValues(request.headers, "content-type")[0] ?? "",
        Buffer.concat(request.chunks),
      );
      const { status, headers, chunks } = response;
      calls.push({
        method,
        path,
        headers: request.headers,
        payload,
        response: { status, headers, body: decodeBody(Buffer.concat(chunks), headers) },
      });
    }
  }
  return { calls, notes: redactor.deep(notes) };
}
