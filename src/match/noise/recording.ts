import type { Recorded, RequestStep } from "../../model/drill.js";
import { type Body, headerValues, type Response } from "../../model/exchange.js";
import { LIMITS } from "../../model/limits.js";
import type { Difference } from "../../model/observation.js";
import { writeTemplate } from "../../model/template.js";
import { compareHeaders, isPinnedHeader, splitCookie } from "../headers.js";
import { compareRecorded, sha256 } from "../response.js";
import { matchesText } from "../text-pattern.js";
import { jsonPattern, type Noise, textPattern } from "./json.js";
import type { Both } from "./known.js";

export interface Recording {
  recorded: Recorded;
  /** Where the two responses disagree in a way that is not noise. With any, `recorded` is of no use. */
  flaky: Difference[];
}

/** What to pin for a step, from its responses in two runs. What the step has pinned and still holds is kept. */
export function recordingOf(step: RequestStep, responses: Both<Response>, context: Omit<Noise, "flaky">): Recording {
  const [first, second] = responses;
  const noise: Noise = { ...context, flaky: [] };
  if (first.status !== second.status) {
    return {
      recorded: { status: first.status },
      flaky: [{ where: "status", wanted: `${first.status}`, got: `${second.status}` }],
    };
  }
  const headers = pinHeaders(step, responses, noise);
  const body = step.ignore?.includes("body") ? {} : pinBody(step, responses, noise);
  const recorded: Recorded = { status: first.status, ...(Object.keys(headers).length > 0 && { headers }), ...body };

  // A recording that would fail on the very responses it was made from must never be written.
  for (const run of noise.flaky.length > 0 ? [] : ([0, 1] as const)) {
    const differences = compareRecorded(recorded, responses[run], { ...step, scope: context.scopes[run] });
    noise.flaky.push(...differences.filter(({ wanted }) => wanted !== undefined));
  }
  return { recorded, flaky: noise.flaky };
}

function pinHeaders(step: RequestStep, responses: Both<Response>, noise: Noise): Record<string, string | string[]> {
  const old = step.recorded?.headers ?? {};
  const names = responses
    .flatMap(({ headers }) => headers.map(([name]) => name))
    .filter((name) => (isPinnedHeader(name) || Object.hasOwn(old, name)) && !step.ignore?.includes(`header:${name}`));

  const pin = (name: string): string | string[] => {
    const [a, b] = [headerValues(responses[0].headers, name), headerValues(responses[1].headers, name)];
    const kept = old[name];
    const holds = (run: 0 | 1): boolean =>
      compareHeaders({ [name]: kept ?? [] }, responses[run].headers, { scope: noise.scopes[run], wholeCookies: true })
        .length === 0;
    if (kept && holds(0) && holds(1) && (name !== "set-cookie" || [kept].flat().length === a.length)) return kept;
    if (a.length !== b.length) {
      noise.flaky.push({
        where: `header ${name}`,
        wanted: a.join(", ") || "(missing)",
        got: b.join(", ") || "(missing)",
      });
      return "";
    }
    if (name === "set-cookie") return a.map((cookie, i) => pinCookie([cookie, b[i] ?? ""], noise));
    return textPattern([a.join(", "), b.join(", ")], name, `header ${name}`, noise);
  };
  return Object.fromEntries([...new Set(names)].map((name) => [name, pin(name)]));
}

/** A cookie's value is never written down, and its expiry is a date of any kind. */
function pinCookie(headers: Both<string>, noise: Noise): string {
  const [a, b] = [splitCookie(headers[0]), splitCookie(headers[1])];
  const pin = (texts: Both<string>): string => textPattern(texts, "", "header set-cookie", noise);
  const attributes = a.attributes.map((attribute, i) => {
    const dated = attribute.replace(/^(expires=).*/i, (_, key) => writeTemplate([key, { name: "any.timestamp" }]));
    const masked = a.value !== "" && dated !== attribute && matchesText(dated, attribute, noise.scopes[0]);
    return masked ? dated : pin([attribute, b.attributes[i] ?? ""]);
  });
  const value = a.value === "" && b.value === "" ? "" : writeTemplate([{ name: "any.string" }]);
  return [`${pin([a.name, b.name])}=${value}`, ...attributes].join("; ");
}

function pinBody(
  step: RequestStep,
  responses: Both<Response>,
  noise: Noise,
): Pick<Recorded, "json" | "text" | "sha256"> {
  const [a, b]: Both<Body> = [responses[0].body, responses[1].body];
  const small = a.bytes.length <= LIMITS.recordedBytes && b.bytes.length <= LIMITS.recordedBytes;
  if (small && a.json !== undefined && b.json !== undefined) {
    const captured = Object.values(step.capture ?? {});
    return { json: jsonPattern([a.json, b.json], step.recorded?.json, { ...noise, ...step, captured }) };
  }
  if (small && a.text !== undefined && b.text !== undefined) {
    const old = step.recorded?.text;
    const holds =
      old !== undefined && matchesText(old, a.text, noise.scopes[0]) && matchesText(old, b.text, noise.scopes[1]);
    return { text: holds ? old : textPattern([a.text, b.text], "", "body", noise) };
  }
  const [wanted, got] = [sha256(a.bytes), sha256(b.bytes)];
  if (wanted !== got) {
    const hint = "A binary or very large body is pinned by its hash. To leave it out, add ignore: [body].";
    noise.flaky.push({ where: "body sha256", wanted, got, hint });
  }
  return { sha256: wanted };
}
