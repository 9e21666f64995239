/**
 * The proxies, the timers and the HTTP client of every world share one event loop. So what is done to a body while
 * worlds run is done through here: on the spot if it is small, and otherwise on another thread.
 */
import { rememberStatements } from "../../match/naming.js";
import type { Config } from "../../model/config.js";
import type { Body } from "../../util/http.js";
import { decodeBody, TOO_LARGE } from "../client/http/body.js";
import { lazyBody } from "../client/http/lazy-body.js";
import type { Payload } from "../client/http/written-payload.js";
import { type Examination, type Examined, type InputOf, JOBS, type OutputOf } from "./jobs.js";
import { isSmall, SMALL_BYTES } from "./size.js";
import { offload } from "./threads.js";

/** `defect` is one that the connection showed, and comes before any that the bytes have. */
export async function readBody(
  { raw, headers, defect }: InputOf<"outline"> & Pick<Body, "defect">,
  signal: AbortSignal,
): Promise<Body> {
  // A few bytes may be many once they are decompressed.
  const body = isSmall(raw) && decodeBody(raw, headers, SMALL_BYTES);
  if (body && body.defect !== TOO_LARGE) return { ...body, defect: defect ?? body.defect };
  const outline = await offload("outline", { raw, headers }, signal);
  return lazyBody({ ...outline, defect: defect ?? outline.defect });
}

export async function examineAnswer(input: Examination, signal: AbortSignal): Promise<Examined> {
  const { pins, answer, healthy, names } = input;
  const bytes = answer.status === null ? undefined : answer.body.bytes;
  return isSmall([bytes, healthy?.bytes, pins], names.values) ? JOBS.examine(input) : offload("examine", input, signal);
}

export async function findAdditions(input: InputOf<"additions">, signal: AbortSignal): Promise<OutputOf<"additions">> {
  const { pins, answer, names } = input;
  return isSmall([answer.body.bytes, pins], names.values) ? JOBS.additions(input) : offload("additions", input, signal);
}

export async function searchForSecrets(input: InputOf<"secrets">, signal: AbortSignal): Promise<OutputOf<"secrets">> {
  const { pins, request, body, stored, names } = input;
  const data = [body.bytes, request.body, pins, stored];
  return isSmall(data, names.values) ? JOBS.secrets(input) : offload("secrets", input, signal);
}

export async function renderPayload(input: InputOf<"render">, signal: AbortSignal): Promise<Payload | undefined> {
  return isSmall(input.written, input.names.values) ? JOBS.render(input) : offload("render", input, signal);
}

export async function haveSameGist(a: Body, b: Body, signal: AbortSignal): Promise<boolean> {
  return isSmall([a.bytes, b.bytes]) ? JOBS.sameGist([a, b]) : offload("sameGist", [a, b], signal);
}

/** Works out ahead what a large body says of each dependency, so that `namesDependency` is quick on it. */
export async function learnStatements(body: Body, { dependencies }: Config, signal: AbortSignal): Promise<void> {
  if (isSmall(body.bytes) || dependencies.length === 0) return;
  const wordLists = dependencies.map(({ words }) => words);
  const statements = await offload("statements", { body, wordLists }, signal);
  for (const [index, words] of wordLists.entries()) rememberStatements(body, words, statements[index] ?? []);
}
