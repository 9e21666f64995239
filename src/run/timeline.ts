/** An observation as a report shows it. */

import type { Redactor } from "../core/redactor.js";
import type { Event, ExchangeEvent, Observation, StepResult } from "../model/history.js";
import type { AnswerSummary, TimelineEvent } from "../model/report.js";
import { showBody, showDifferences } from "../rules/show.js";
import { showEffectDifferences, showEffects } from "../rules/show-effects.js";
import { type Answer, describeRequest, type HeaderList } from "../util/http.js";

const BODY_LENGTH = 4000;

/** Of a scenario's log, only the latest lines are shown. */
const LOG_LINES = 200;

function round(ms: number): number {
  return Math.round(ms * 10) / 10;
}

export function summarise(answer: Answer): AnswerSummary {
  return answer.status === null ? { status: null, why: answer.why } : { status: answer.status, ms: round(answer.ms) };
}

/** These carry credentials, whether or not anybody declared them secret. */
function withoutCredentials(headers: HeaderList): HeaderList {
  return headers.map(([name, value]) => {
    if (name === "set-cookie") return [name, value.replace(/=[^;]+/, "=[redacted]")];
    return [name, /^(cookie|(proxy-)?authorization)$|api-?key|token|secret/.test(name) ? "[redacted]" : value];
  });
}

/** Polling sends the same request many times. It is shown when its status or the faults in force change. */
function news(events: Event[], steps: Set<Event>): Event[] {
  const latest = new Map<unknown, ExchangeEvent>();
  const logs = events.filter(({ kind }) => kind === "log");
  const oldLogs = new Set(logs.slice(0, -LOG_LINES));
  return events.filter((event) => {
    if (event.kind !== "exchange") return !oldLogs.has(event);
    const previous = latest.get(event.at);
    latest.set(event.at, event);
    return steps.has(event) || previous?.answer.status !== event.answer.status || previous.faults !== event.faults;
  });
}

export function timelineOf(seen: Observation, redactor: Redactor): TimelineEvent[] {
  const steps = new Map<Event, StepResult>(
    seen.kind === "scenario" ? seen.steps.map((step) => [step.exchange, step]) : [],
  );
  const events = [...new Set([...seen.events, ...steps.keys()])].sort((a, b) => a.time - b.time);
  return news(events, new Set(steps.keys())).map((event): TimelineEvent => {
    const place = {
      ms: round(event.time - seen.started),
      ...(event.at?.file === seen.task.at.file && { line: event.at.line }),
    };
    if (event.kind !== "exchange") return { kind: event.kind, text: event.text, ...place };
    const { request, answer } = event;
    const { differences = [], effects } = steps.get(event) ?? {};
    const diff = [
      ...showDifferences(differences, redactor, steps.get(event)),
      ...showEffectDifferences(effects?.differences ?? [], redactor),
    ];
    const sent = request.body
      ? showBody({ bytes: request.body, text: request.body.toString() }, redactor, BODY_LENGTH)
      : "";
    return {
      kind: "exchange",
      text: describeRequest(request),
      ...place,
      request: { headers: withoutCredentials(request.headers), body: sent },
      answer: summarise(answer),
      ...(answer.status !== null && {
        response: { headers: withoutCredentials(answer.headers), body: showBody(answer.body, redactor, BODY_LENGTH) },
      }),
      ...(diff.length > 0 && { diff }),
      ...(effects?.calls.length && { calls: effects.calls }),
      ...(effects?.all.length && { effects: showEffects(effects, redactor) }),
    };
  });
}
