/** Observations built by hand. Each builder gives what an honest service would yield, less what a test overrides. */

import { Redactor } from "../../src/core/redactor.js";
import { decodeBody } from "../../src/engine/client/http/body.js";
import type { Config } from "../../src/model/config.js";
import type { RequestStep } from "../../src/model/drill.js";
import type { AuditFault } from "../../src/model/fault.js";
import type {
  Answers,
  ExchangeEvent,
  Faults,
  Observation,
  OutageObservation,
  ScenarioObservation,
  StepResult,
  Trace,
  TrafficResult,
} from "../../src/model/history.js";
import type { Finding } from "../../src/model/report.js";
import { parseConfig } from "../../src/project/config.js";
import { chargesFrom, toFindings } from "../../src/rules/index.js";
import type { Evidence } from "../../src/rules/rule.js";
import type { Answer, Body, HeaderList } from "../../src/util/http.js";

export const CONFIG: Config = parseConfig(
  Buffer.from(`version: 1
service: { start: node server.js, ready: /ready, live: /live }
dependencies:
  db: { type: postgres, allowScans: [countries] }
  cache: { type: redis, critical: false }
  replica: { type: mysql, tolerates: [down, reject-new, read-only] }
`),
  "firedrill.yaml",
);

export const STEP_AT = { file: "a.drill.yaml", line: 5 };
export const TASK_AT = { file: "a.drill.yaml", line: 3 };
export const DB_DOWN: Faults = { db: { kind: "down" } };
export const TIMEOUT: Answer = { status: null, ms: 1000, why: "timeout", detail: "timed out" };
export const RESET: Answer = { status: null, ms: 1, why: "reset", detail: "connection reset" };

/** Text and bytes are taken as they are, and anything else as JSON. */
export function body(content: unknown): Body {
  if (Buffer.isBuffer(content)) return decodeBody(content, []);
  return decodeBody(Buffer.from(typeof content === "string" ? content : JSON.stringify(content)), []);
}

export function answer(status: number, content: unknown = "fine", headers: HeaderList = []): Answer {
  return { status, ms: 1, headers, body: body(content) };
}

export function exchange(line: string, got: Answer = answer(200), more: Partial<ExchangeEvent> = {}): ExchangeEvent {
  const [method = "", path = ""] = line.split(" ");
  const request = { method, path, headers: [] };
  return { kind: "exchange", time: 0, at: STEP_AT, faults: {}, probe: false, request, answer: got, ...more };
}

export function step(sent: ExchangeEvent, pins: Partial<RequestStep> = {}, more: Partial<StepResult> = {}): StepResult {
  const { method, path } = sent.request;
  return {
    step: { kind: "request", at: sent.at, method, path, ...pins },
    exchange: sent,
    ...{ differences: [], additions: [], values: {}, env: {}, queries: [], without: [], bestMs: 1 },
    ...more,
  };
}

export function trace(events: ExchangeEvent[] = []): Trace {
  return { started: 0, ms: 1, events, log: [], bypassed: [] };
}

export function scenario(
  steps: StepResult[],
  more: Partial<ScenarioObservation> = {},
  name = "a",
): ScenarioObservation {
  return {
    kind: "scenario",
    task: { kind: "scenario", id: name, name, at: TASK_AT, scenario: { at: TASK_AT, name, steps: [] } },
    ...trace(steps.map((result) => result.exchange)),
    steps,
    faults: [],
    worked: [],
    ...more,
  };
}

interface Given {
  /** `null` where there is no such probe. */
  ready?: Answer | null;
  live?: Answer | null;
  traffic?: Answer[];
}

export function sample({ ready = answer(200), live = answer(200), traffic = [] }: Given, faults: Faults = {}): Answers {
  const probe = (path: string, got: Answer | null): ExchangeEvent | undefined =>
    got ? exchange(`GET ${path}`, got, { probe: true, faults }) : undefined;
  const request = (got: Answer, index: number): TrafficResult => ({
    ...step(exchange(`GET /orders/${index}`, got, { faults })),
    ok: got.status === 200,
  });
  return { ready: probe("/ready", ready), live: probe("/live", live), traffic: traffic.map(request) };
}

/** A cell of the audit, in which ready fails and names the dependency unless `answers` say otherwise. */
export function outage(
  name: string,
  fault: AuditFault,
  answers: Given = {},
  more: Partial<OutageObservation> = {},
): OutageObservation {
  const dependency = CONFIG.dependencies.find((one) => one.name === name);
  if (!dependency) throw new Error(`No dependency is called ${name}`);
  const during = sample({ ready: answer(503, { [name]: "fail" }), ...answers }, { [name]: { kind: "down" } });
  const probes = [during.ready, during.live].filter((probe) => probe !== undefined);
  return {
    kind: "outage",
    task: { kind: "outage", id: `${name} ${fault}`, name, at: TASK_AT, dependency, fault, floor: false },
    ...trace([...probes, ...during.traffic.map((result) => result.exchange)]),
    healthy: sample({}),
    during,
    met: true,
    connected: true,
    ...more,
  };
}

/** So that a rule which changes what it is given throws, in whichever test it does. */
function frozen<T>(value: T): T {
  const isData = Array.isArray(value) || (!!value && Object.getPrototypeOf(value) === Object.prototype);
  if (isData && !Object.isFrozen(value)) for (const member of Object.values(Object.freeze(value))) frozen(member);
  return value;
}

export function evidence(seen: Observation | Observation[], more: Partial<Evidence> = {}): Evidence {
  const used = new Set(CONFIG.dependencies.map(({ name }) => name));
  return frozen({
    observations: [seen].flat(),
    used,
    config: CONFIG,
    redactor: new Redactor(),
    recording: false,
    ...more,
  });
}

/** What all the rules together find. `accept` would refuse a report with a finding that names no stakes. */
export function findings(seen: Observation | Observation[], more: Partial<Evidence> = {}): Finding[] {
  const found = toFindings(chargesFrom(evidence(seen, more)), more.config ?? CONFIG);
  const vague = found.find(({ atStake, replay }) => !atStake && !replay);
  if (vague) throw new Error(`${vague.rule} says nothing of what is at stake`);
  return found;
}

/** `error ready-lies: Ready answers …`, for each finding. */
export function said(seen: Observation | Observation[], more?: Partial<Evidence>): string[] {
  return findings(seen, more).map(({ severity, rule, message }) => `${severity} ${rule}: ${message}`);
}

export function rulesOf(seen: Observation | Observation[], more?: Partial<Evidence>): string[] {
  return findings(seen, more).map(({ rule }) => rule);
}
