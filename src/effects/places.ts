/** Where an effect happens, and what tells it from others there. */
import { renderText } from "../core/template.js";
import type { Effect, PinnedEffects, PinnedRows, RecordedEffects } from "../model/effect.js";
import { describeRequest, withoutQuery } from "../util/http.js";
import { type Json, type JsonObject, leavesOf } from "../util/json.js";
import { tellingColumns } from "./columns.js";

/** Words, as a state or a kind of event is named. */
const WORDS = /^(?:[A-Za-z][a-z]*(?:[ _.:-][A-Za-z][a-z]*)*|[A-Z_]+)$/;

/** A part of a path or an argument that is the same in every such call: `charges`, `v1`, `--force`, `chat.postMessage`. */
const FIXED_PART = /^(?:v\d+|[A-Za-z_.:-]{0,24})$/;

export function isMail(call: JsonObject): boolean {
  return ["from", "to", "subject"].some((key) => Object.hasOwn(call, key));
}

/** `POST /charges` as its method and segments, a run's arguments, or a mail's subject. A `${{ name }}` becomes a `*`. */
export function partsOf({ request, args, subject }: JsonObject): string[] {
  const plain = (text: Json): string => renderText(String(text), () => "*");
  if (typeof request === "string") return withoutQuery(plain(request)).split("/");
  if (subject !== undefined) return [plain(subject)];
  return Array.isArray(args) ? args.map(plain) : [];
}

/** A subject often holds a name or a number, and nothing tells which of its words do. So all mail has one place. */
export const MAIL_PLACE = "messages";

/** What `ignoreEffects` would say to leave out such calls: `POST /orders/*`, or a run's first argument. */
export function placeOfCall(call: JsonObject): string {
  if (isMail(call)) return MAIL_PLACE;
  const [first = "*", ...rest] = partsOf(call);
  const masked = (part: string): string => (FIXED_PART.test(part) ? part : "*");
  return call.request === undefined ? masked(first) || "*" : [first, ...rest.map(masked)].join("/");
}

/** A request of a drill's, less what differs between two to one handler: `POST /orders/*`. */
export function routeOf(request: { method: string; path: string }): string {
  return placeOfCall({ request: describeRequest(request) });
}

export function placeOf(effect: Effect): string {
  return effect.kind === "call" ? placeOfCall(effect.call) : effect.table.name;
}

/** `db.users`, `payments.POST /charges`: a place as `unpinned` names it. */
export function fullPlaceOf(effect: Effect): string {
  return `${effect.dependency}.${placeOf(effect)}`;
}

/** How a subject begins tells a digest that a timer sends from a welcome. What follows is more often a name. */
function wordsOfSubject({ subject }: JsonObject): Json {
  return typeof subject === "string" ? subject.split(/\s+/, 2) : null;
}

export function isWords(text: string): boolean {
  return text.length <= 40 && WORDS.test(text);
}

/** The same for two effects that differ only in ids, numbers and times. A heartbeat and an order in one table have two. */
export function signatureOf(effect: Effect, now: number): string {
  const word = (value: Json | undefined): string => (typeof value === "string" && isWords(value) ? value : "");
  const traits =
    effect.kind === "call"
      ? leavesOf(effect.call.json ?? effect.call.form ?? wordsOfSubject(effect.call)).flatMap(
          ({ leaf, path }) => (path.length < 2 && word(leaf)) || [],
        )
      : tellingColumns(effect, now).map(({ name }) => `${name}=${word(effect.row[name])}`);
  return JSON.stringify([fullPlaceOf(effect), effect.kind, traits.sort()]);
}

/** `background` has the signatures of what the service also does unasked. */
export function isBackground(effect: Effect, background: string[], now: number): boolean {
  return background.length > 0 && background.includes(signatureOf(effect, now));
}

/** Whether it is a queue's or a cache's own. */
export function isBookkeeping(effect: Effect): boolean {
  return effect.kind !== "call" && !!effect.isBookkeeping;
}

/** The `fullPlaceOf` the effects that have this signature. */
export function placeInSignature(signature: string): string {
  return JSON.parse(signature)[0];
}

/** How many rows or calls these are. */
export function countOf(effects: Effect[]): number {
  return effects.reduce((sum, effect) => sum + (effect.kind === "call" ? 1 : effect.count), 0);
}

/** What is pinned on one dependency. Only one of the two has anything in it. */
export function pinsOn(
  pins: PinnedEffects | undefined,
  dependency: string,
): { calls: JsonObject[]; tables: Map<string, PinnedRows> } {
  const own = pins && Object.hasOwn(pins, dependency) ? pins[dependency] : undefined;
  return Array.isArray(own)
    ? { calls: own, tables: new Map() }
    : { calls: [], tables: new Map(Object.entries(own ?? {})) };
}

/** Like `pinsOn`, with each changed row's key put into it. */
export function recordedOn({ effects, keys }: RecordedEffects, dependency: string): ReturnType<typeof pinsOn> {
  const { calls, tables } = pinsOn(effects, dependency);
  const withKeys = ([table, rows]: [string, PinnedRows]): [string, PinnedRows] => {
    const own = keys?.[`${dependency}.${table}`];
    return [
      table,
      Array.isArray(rows.changed)
        ? { ...rows, changed: rows.changed.map((row, i) => ({ ...own?.[i], ...row })) }
        : rows,
    ];
  };
  return { calls, tables: new Map([...tables].map(withKeys)) };
}
