/** The secrets among the fields that a response has, and its recording lacks. */
import type { Concealed } from "../../core/concealer.js";
import { spellingsOf } from "../../core/redactor.js";
import type { Scope } from "../../core/template.js";
import type { PlannedRequest } from "../../model/drill.js";
import type { ExposedSecret, Exposure, StoredSecret } from "../../model/exposure.js";
import type { Request } from "../../util/http.js";
import { describePath, type Json, type JsonPath, keyOf } from "../../util/json.js";
import { locate } from "../select.js";
import { type NewValue, sortValues } from "./new-values.js";
import { type Shape, shapeOf } from "./shape.js";
import { hitsIn, StoredValues } from "./signs.js";

export type FieldPins = NonNullable<PlannedRequest["onBase"]>;

export interface SecretSearch {
  pins: FieldPins;
  request: Request;
  /** The `where` of each of the comparison's additions. */
  additions: string[];
  /** By dependency. */
  stored: Record<string, StoredSecret[]>;
}

export interface FoundSecrets extends Pick<Exposure, "secrets" | "additions"> {
  concealed: Concealed;
  /** Whether some new value is long enough to be told from a stored one by more than chance. */
  mayBeStored: boolean;
}

const SHORTEST_STORED = 8;

function keysOf(path: JsonPath): string[] {
  return path.filter((step) => typeof step === "string");
}

/** Whether the step names this very field. To name the object round it says nothing of what that has gained. */
function namedFields({ expect, capture = {} }: FieldPins, json: Json, scope: Scope): (path: JsonPath) => boolean {
  const expected = shapeOf(expect?.json ?? null, scope);
  const captured = Object.values(capture)
    .filter((source) => source.startsWith("$"))
    .flatMap((query) => locate(json, query).slice(0, 1))
    .map((path) => describePath(keysOf(path)));
  return (path) =>
    captured.includes(describePath(keysOf(path))) ||
    !!keysOf(path).reduce<Shape | undefined>((shape, key) => shape?.fields.get(key), expected)?.hasValue;
}

/** Whether the caller has the value anyway: it sent it, or gets it in a field that is pinned or meant. */
function knownToCaller({ path, headers, body }: Request, received: Set<string>): (value: string) => boolean {
  const sent = [path, ...headers.map(([, value]) => value), body?.toString() ?? ""].join("\n");
  return (value) => received.has(value) || spellingsOf(value).some((form) => sent.includes(form));
}

function placeOf({ path, inner }: NewValue): Omit<ExposedSecret, "sign"> {
  const describe = (steps: JsonPath): string =>
    `$${steps.map((step) => (typeof step === "number" ? "[*]" : describePath([step]).slice(1))).join("")}`;
  return { where: describe(path), ...(inner && { inner: describe(inner) }) };
}

export function findSecrets(
  json: Json,
  { pins, request, additions, stored }: SecretSearch,
  scope: Scope,
): FoundSecrets {
  const { fresh, old } = sortValues(json, shapeOf(pins.recorded?.json ?? null, scope), new Set(additions));
  const isNamed = namedFields(pins, json, scope);
  const unnamed: NewValue[] = [];
  for (const value of fresh) {
    if (isNamed(value.path)) old.add(value.text);
    else unnamed.push(value);
  }
  const isKnown = knownToCaller(request, old);
  const storedValues = new StoredValues(stored);
  const leaks = unnamed
    .map((value) => ({ value, hits: hitsIn(value, storedValues).filter((hit) => !isKnown(hit.value)) }))
    .filter(({ hits }) => hits.length > 0);

  const secrets = new Map<string, ExposedSecret>();
  for (const { value, hits } of leaks) {
    const place = placeOf(value);
    const key = JSON.stringify(place);
    if (hits[0] && !secrets.has(key)) secrets.set(key, { ...place, sign: hits[0].sign });
  }
  const fields = leaks.flatMap(({ value: { path, inner = [], kind } }) =>
    kind === "bytes" ? ["data"] : [keyOf(path), keyOf(inner)],
  );
  return {
    secrets: [...secrets.values()],
    additions: [...new Set(leaks.flatMap(({ value }) => value.addition ?? []))],
    concealed: { values: leaks.flatMap(({ hits }) => hits.map(({ value }) => value)), fields: [...new Set(fields)] },
    mayBeStored: unnamed.some(
      ({ text, kind }) => text.length >= SHORTEST_STORED && (kind !== "key" || /\d/.test(text)),
    ),
  };
}
