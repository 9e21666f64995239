/** Which calls change something elsewhere, and what each of them says. */
import { isRepeatable } from "../../criteria/answers.js";
import type { Asked, Call, CommandRequest, HttpRequest, MailRequest } from "../../model/call.js";
import type { CallEffect } from "../../model/effect.js";
import { type HeaderList, IDEMPOTENCY_HEADER, withoutQuery } from "../../util/http.js";
import { stringifyJson } from "../../util/json.js";
import { contentOf } from "./call-body.js";

type Reading = Omit<CallEffect, "kind" | "dependency">;

/** The order of parameters means nothing, unless they have one name. */
function sortedPath(path: string): string {
  const query = new URLSearchParams(path.slice(withoutQuery(path).length));
  query.sort();
  return withoutQuery(path) + (query.size > 0 ? `?${query}` : "");
}

async function readRequest({ method, path, headers: sent, body }: HttpRequest): Promise<Reading> {
  const headers: HeaderList = sent.map(([name, value]) => [name.toLowerCase(), value]);
  const [, key] = headers.find(([name]) => IDEMPOTENCY_HEADER.test(name)) ?? [];
  return {
    call: {
      request: `${method} ${sortedPath(path)}`,
      ...(body && (await contentOf(body, headers))),
      ...(key && { "idempotency-key": key }),
    },
    details: { headers: Object.fromEntries(headers) },
    ...(!body && { unread: "its body was over 1 MiB, or had not been answered in time" }),
  };
}

async function readRun({ args, input, isInputPartial }: CommandRequest): Promise<Reading> {
  if (isInputPartial)
    return { call: { args }, unread: "its input was over 1 MiB, had not ended, or was shared with its caller" };
  return { call: { args, ...(input && (await contentOf(input, []))) } };
}

type Outgoing = HttpRequest | CommandRequest | MailRequest;

async function read(asked: Outgoing): Promise<Reading> {
  if (asked.kind === "mail") return (await import("./mail.js")).readMail(asked);
  return asked.kind === "http" ? readRequest(asked) : readRun(asked);
}

/** Whether a call to a dependency that is no store may change something. */
export function isEffect(asked: Asked): asked is Outgoing {
  return asked.kind === "http" ? !isRepeatable(asked) : asked.kind !== "sql";
}

/** A request that is answered with an error may have done anything. A mail that is refused, or not yet whole, goes nowhere. */
function mayHaveHappened({ asked, outcome, intervention }: Call): boolean {
  if (asked.kind === "mail") return outcome?.kind === "ok" || outcome?.kind === "unknown";
  return outcome?.kind !== "skipped" && intervention !== "error";
}

/** Whether a call only repeats an earlier one: under its idempotency key, or as the last `PUT` or `DELETE` of its path. */
function repeatFinder(): (effect: CallEffect) => boolean {
  const keys = new Set<string>();
  const latest = new Map<string, string>();
  return ({ dependency, call }) => {
    const { request, "idempotency-key": key } = call;
    if (typeof request !== "string") return false;
    const [method = "", path] = request.split(" ");
    if (key !== undefined) return keys.size === keys.add(stringifyJson([dependency, withoutQuery(request), key])).size;
    const [target, whole] = [`${dependency} ${path}`, stringifyJson(call)];
    const isRepeat = ["PUT", "DELETE"].includes(method) && latest.get(target) === whole;
    latest.set(target, whole);
    return isRepeat;
  };
}

/** A call that has ended stays as it is. */
const readings = new WeakMap<Call, Reading>();

/** The effects of calls to dependencies that are no stores, in the order that they were made. */
export async function callEffects(calls: Call[]): Promise<CallEffect[]> {
  const effects: CallEffect[] = [];
  const isRepeat = repeatFinder();
  for (const call of calls) {
    const { asked, outcome, dependency } = call;
    if (!isEffect(asked) || !mayHaveHappened(call)) continue;
    const reading = readings.get(call) ?? (await read(asked));
    if (outcome) readings.set(call, reading);
    const effect: CallEffect = { kind: "call", dependency, ...reading };
    if (!isRepeat(effect)) effects.push(effect);
  }
  return effects;
}
