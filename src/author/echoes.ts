/** `record` hides only declared secrets, and the service may have sent back a credential that an import took out. */
import { MIN_SECRET_LENGTH, Redactor } from "../core/redactor.js";
import type { Recorded, RequestStep } from "../model/drill.js";
import { type Json, type JsonPath, keyOf, mapLeaves } from "../util/json.js";
import { isCredential, isOrdinary } from "./draft/credentials.js";

export interface Credential {
  name: string;
  value: string;
}

/**
 * The recordings without the credentials. A bare word, and one that the steps spell out anyway, is replaced only in a
 * field that is named as a credential: `left` has the names of those that stay elsewhere.
 */
export function withoutEchoes(
  steps: RequestStep[],
  credentials: Credential[],
): { recordings: Map<RequestStep, Recorded>; left: Set<string> } {
  const sent = JSON.stringify(steps.map(({ path, headers, json, body, form }) => [path, headers, json, body, form]));
  const plain = credentials.filter(({ value }) => isOrdinary(value, !sent.includes(value)));
  const redactor = new Redactor();
  for (const one of credentials) if (!plain.includes(one)) redactor.add(one.name, one.value);

  const left = new Set<string>();
  const hide = (leaf: Json, path: JsonPath): Json => {
    if (typeof leaf !== "string") return leaf;
    const whole = credentials.find(({ value }) => value === leaf);
    if (whole && (!plain.includes(whole) || isCredential(keyOf(path)))) return `\${{ env.${whole.name} }}`;
    for (const { name, value } of plain) if (value.length >= MIN_SECRET_LENGTH && leaf.includes(value)) left.add(name);
    return redactor.split(leaf).join("${{ any.string }}");
  };
  const hidden = ({ headers, json, text, ...rest }: Recorded): Recorded => ({
    ...rest,
    ...(mapLeaves(
      { ...(headers && { headers }), ...(json !== undefined && { json }), ...(text !== undefined && { text }) },
      hide,
    ) as Partial<Recorded>),
  });
  return { recordings: new Map(steps.flatMap((step) => (step.recorded ? [[step, hidden(step.recorded)]] : []))), left };
}
