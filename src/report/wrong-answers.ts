/** Which answers the findings are about. A status does not tell: under a fault, a 503 may be right and a 200 a lie. */
import type { RuleId } from "../core/rules.js";
import type { Finding, Report, TimelineEvent } from "../model/report.js";
import { groupBy } from "../util/group.js";
import { withoutQuery } from "../util/http.js";
import { SEVERITY_TONES, type Tone } from "./describe.js";
import type { MatrixAnswer } from "./matrix-columns.js";

export type Exchange = Extract<TimelineEvent, { kind: "exchange" }>;

export interface Accusation {
  finding: Finding;
  tone: Tone;
}

/** The rules that judge an answer, and whose answer that is. The others judge effects, queries or the process. */
const JUDGED: Partial<Record<RuleId, "ready" | "live" | "request" | "failed request" | "aftermath">> = {
  "ready-lies": "ready",
  "ready-pooled": "ready",
  "ready-slow": "ready",
  "ready-unnamed": "ready",
  "ready-overcautious": "ready",
  "ready-blames-another": "ready",
  "live-coupled": "live",
  "no-deadline": "failed request",
  "opaque-error": "failed request",
  "no-recovery": "aftermath",
  mismatch: "request",
  "order-dependent": "request",
  flaky: "request",
  contract: "request",
  "secret-leak": "request",
  "data-leak": "request",
  "added-field": "request",
};

/** By scenario, with the errors first. An answer is no less wrong for being known. */
export function accusationsIn({ findings, known = [] }: Report): Map<string | undefined, Accusation[]> {
  const all = [
    ...findings.map((finding): Accusation => ({ finding, tone: SEVERITY_TONES[finding.severity] })),
    ...known.map((finding): Accusation => ({ finding, tone: "warn" })),
  ];
  const judging = all.filter(({ finding }) => JUDGED[finding.rule]);
  judging.sort((a, b) => Number(b.tone === "bad") - Number(a.tone === "bad"));
  return groupBy(judging, ({ finding }) => finding.scenario);
}

function isOnRoute(request: string, { route }: Finding): boolean {
  if (route === undefined) return true;
  const [parts, masked] = [withoutQuery(request).split("/"), route.split("/")];
  return parts.length === masked.length && masked.every((part, index) => part === "*" || part === parts[index]);
}

/** Whether the finding's evidence begins with this answer: `GET /orders → 500 …`. */
function quotes({ detail }: Finding, request: string, status: string | number): boolean {
  return !!detail?.[0]?.startsWith(`${request} → ${status}`);
}

/** For an answer in the matrix, under the column `title`. */
export function wrongInCell(accusations: Accusation[], title: string, answer: MatrixAnswer): Tone | undefined {
  const isProbe = title === "ready" || title === "live";
  return accusations.find(({ finding }) => {
    const judged = JUDGED[finding.rule];
    if (isProbe) return judged === title;
    if (judged === "request") return !!finding.fault && quotes(finding, title, answer.text);
    return judged === "failed request" && answer.outcome === "down" && isOnRoute(title, finding);
  })?.tone;
}

function exchangesUnderFault(timeline: TimelineEvent[]): Set<TimelineEvent> {
  let isBroken = false;
  return new Set(
    timeline.filter(({ kind }) => {
      if (kind === "fault" || kind === "heal") isBroken = kind === "fault";
      return kind === "exchange" && isBroken;
    }),
  );
}

/** A request is shown before, under and after a fault, and each time that its status changes. One of them was judged. */
export function wrongInTimeline(
  accusations: Accusation[],
  timeline: TimelineEvent[],
  file: string,
): Map<TimelineEvent, Accusation> {
  const exchanges = timeline.filter((event) => event.kind === "exchange");
  const underFault = exchangesUnderFault(timeline);
  const wrong = new Map<TimelineEvent, Accusation>();
  for (const accusation of accusations) {
    const { finding } = accusation;
    const isQuoted = ({ text, answer }: Exchange): boolean => quotes(finding, text, answer.status ?? "no answer");
    const isAtLine = ({ text, line }: Exchange): boolean =>
      finding.file === file && finding.line === line && isOnRoute(text, finding);
    const wasBroken = !!finding.fault && JUDGED[finding.rule] !== "aftermath";
    let candidates = exchanges.filter((event) => isQuoted(event) || isAtLine(event));
    for (const sign of [isAtLine, isQuoted, (event: Exchange): boolean => underFault.has(event) === wasBroken]) {
      if (candidates.some(sign)) candidates = candidates.filter(sign);
    }
    const judged = candidates.findLast(({ diff }) => diff?.length) ?? candidates.at(-1);
    if (judged && !wrong.has(judged)) wrong.set(judged, accusation);
  }
  return wrong;
}
