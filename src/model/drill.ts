/** A drill file after loading. Durations are milliseconds; strings may still hold `${{ … }}`. */

import type { Span } from "../core/errors.js";
import type { Json } from "../util/json.js";
import type { PinnedEffects, RecordedEffects } from "./effect.js";
import type { Fault } from "./fault.js";
import type { QueryPin } from "./query.js";

export type MultipartPart =
  string | { text: string; type: string } | { file: string; type?: string; filename?: string };

/** A list sends its name once for each part. */
export type MultipartField = MultipartPart | MultipartPart[];

/** How a webhook is signed. `header` takes the signature, and is in lower case. A forgery `isWithheld` has all the headers but that. */
export type Signing = { secret: string; header: string; isWithheld?: true } & (
  | { scheme: "stripe" | "github" | "standard" | "svix" }
  | { scheme: "hmac"; algorithm: "sha256" | "sha1" | "sha512"; encoding: "hex" | "base64"; prefix: string }
);

/** What to send. At most one of `json`, `body`, `form`, `multipart` and `file` is set. */
export interface RequestSpec {
  at: Span;
  /** In upper case. */
  method: string;
  /** Starts with a slash, and includes the query. */
  path: string;
  headers?: Record<string, string>;
  json?: Json;
  body?: string;
  form?: Record<string, string | string[]>;
  multipart?: Record<string, MultipartField>;
  /** Relative to the file that holds the step, as are the files in `multipart`. */
  file?: string;
  /** Set on a webhook. */
  sign?: Signing;
  /** Follow redirects within the service's origin. */
  follow?: boolean;
  /** Stop reading an event stream after this many events. */
  events?: number;
  /** Replaces `service.requestTimeout`. */
  timeout?: number;
}

export interface Expectation {
  status?: number;
  /** Names in lower case. */
  headers?: Record<string, string>;
  json?: Json;
  contains?: string[];
  /** JSONPaths, bare field names, and `header:NAME` in lower case. */
  absent?: string[];
  names?: string[];
  maxLatency?: number;
  eventually?: number;
  needs?: string[];
  queries?: "indexed";
  effects?: PinnedEffects;
}

/** What `record` saw. At most one of `json`, `text` and `sha256` is set; with none, the body is not pinned. */
export interface Recorded extends RecordedEffects {
  status: number;
  /** Names in lower case. `set-cookie` is a list. */
  headers?: Record<string, string | string[]>;
  json?: Json;
  text?: string;
  sha256?: string;
  queries?: QueryPin[];
}

export interface RequestStep extends RequestSpec {
  kind: "request";
  expect?: Expectation;
  recorded?: Recorded;
  /** Variable name to a JSONPath, `header:NAME`, `cookie:NAME`, `field:NAME` or `effect:JSONPATH`. */
  capture?: Record<string, string>;
  ignore?: string[];
  unordered?: string[];
}

/** A request step as it is run. */
export interface PlannedRequest extends RequestStep {
  /** Set by the guard on a step of the branch's that it replays for the base's: what says which fields are new. */
  onBase?: Pick<RequestStep, "expect" | "recorded" | "capture" | "ignore" | "unordered">;
}

/** What each kind of step holds, by the key that begins it. Each file of `steps/` adds its own. */
export interface StepContents {
  request: PlannedRequest;
}

export type StepKind = keyof StepContents;

export type Step<Kind extends StepKind = StepKind> = { [K in Kind]: { kind: K; at: Span } & StepContents[K] }[Kind];

export interface Scenario {
  at: Span;
  /** Unique within its file. */
  name: string;
  steps: Step[];
  /** Set on a scenario of the merge base, which the guard replays beside the branch's. */
  fromBase?: true;
  /** The steps that were left off `steps`, since a known finding has kept them from being recorded. */
  unrecorded?: Step[];
}

export interface Budget extends RequestSpec {
  name: string;
  limit: number;
  env?: string;
  force?: Record<string, Fault>;
  cold: boolean;
  samples: number;
  trips?: Expectation;
}

export interface Drill {
  file: string;
  scenarios: Scenario[];
  budgets: Budget[];
}
