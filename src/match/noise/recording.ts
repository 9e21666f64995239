import { LIMITS } from "../../core/limits.js";
import type { Recorded, RequestStep } from "../../model/drill.js";
import type { Difference } from "../../model/history.js";
import { sha256 } from "../../util/digest.js";
import type { Body, Response } from "../../util/http.js";
import { type Json, stringifyJson } from "../../util/json.js";
import { compareJson, isAddition } from "../json.js";
import { compareRecorded } from "../response.js";
import { matchesText } from "../text-pattern.js";
import { Calendar } from "./dates/calendar.js";
import { headerPatterns } from "./headers.js";
import { jsonPattern } from "./json.js";
import { type Both, mapBoth } from "./known.js";
import { type Noise, type Runs, stillHolds } from "./noise.js";
import { textPattern } from "./text.js";

export interface Recording {
  recorded: Recorded;
  /** Where the two responses disagree in a way that is not noise. With any, `recorded` is of no use. */
  flaky: Difference[];
}

/** What to pin for a step, from its responses in two runs. What the step has pinned and still holds is kept. */
export function recordingOf(step: RequestStep, responses: Both<Response>, runs: Runs): Recording {
  const [{ status, ...first }, second] = responses;
  if (status !== second.status) {
    return { recorded: { status }, flaky: [{ where: "status", wanted: `${status}`, got: `${second.status}` }] };
  }
  const noise: Noise = { ...runs, step, calendar: new Calendar(step, responses, runs.now), flaky: [] };
  const headers = headerPatterns([first.headers, second.headers], noise);
  const body = step.ignore?.includes("body") ? {} : pinBody([first.body, second.body], noise);
  const recorded: Recorded = { status, ...(Object.keys(headers).length > 0 && { headers }), ...body };
  if (noise.flaky.length > 0) return { recorded, flaky: noise.flaky };

  // A recording that would fail on the very responses it was made from must never be written.
  const replays = mapBoth(responses, (response, run) =>
    compareRecorded(recorded, response, { ...step, scope: runs.scopes[run] }),
  );
  return { recorded, flaky: replays.flat().filter((difference) => !isAddition(difference)) };
}

function pinJson(documents: Both<Json>, noise: Noise): Json {
  const old = noise.step.recorded?.json;
  // As a whole first, since the items of an unordered array need not be where they were.
  const holds = (pinned: Json): boolean =>
    stillHolds(stringifyJson(pinned), noise, (run, scope) => {
      return compareJson(pinned, documents[run], { ...noise.step, scope }).length === 0;
    });
  return old !== undefined && holds(old) ? old : jsonPattern(documents, noise);
}

function pinText(texts: Both<string>, noise: Noise): string {
  const old = noise.step.recorded?.text;
  const holds = old !== undefined && stillHolds(old, noise, (run, scope) => matchesText(old, texts[run], scope));
  return holds ? old : textPattern(texts, { where: "body" }, noise);
}

function pinBody(bodies: Both<Body>, noise: Noise): Pick<Recorded, "json" | "text" | "sha256"> {
  const [a, b] = bodies;
  if (bodies.every(({ bytes }) => bytes.length <= LIMITS.recordedBytes)) {
    if (a.json !== undefined && b.json !== undefined) return { json: pinJson([a.json, b.json], noise) };
    if (a.text !== undefined && b.text !== undefined) return { text: pinText([a.text, b.text], noise) };
  }
  const [wanted, got] = mapBoth(bodies, ({ bytes }) => sha256(bytes));
  if (wanted !== got) {
    const hint = "A binary or very large body is pinned by its hash. To leave it out, add ignore: [body].";
    noise.flaky.push({ where: "body sha256", wanted, got, hint });
  }
  return { sha256: wanted };
}
