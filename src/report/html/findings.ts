import { RULES } from "../../core/rules.js";
import type { Finding, Report, ReportError } from "../../model/report.js";
import { plural, shorten } from "../../util/text.js";
import { approvalOf } from "../approval.js";
import { type Cause, causesOf, diffOf, faultsOf } from "../causes.js";
import { placeOf, SEVERITY_TONES } from "../describe.js";
import { isFailedCall, isFromTrial } from "../failed-call.js";
import { type Content, type Markup, markup } from "../markup.js";
import { printableLog } from "../printable.js";
import { badge, diff, facts, findingAnchor, prose, quote, scenarioLink, section } from "./parts.js";

const MAX_LINKS = 8;
const LINK_LENGTH = 160;

function places(list: (string | undefined)[]): Content {
  const known = list.filter(Boolean);
  return known.length > 0 && known.map((place) => markup`<code>${place}</code> `);
}

function evidence(cause: Cause): Record<string, Content> {
  const { detail = [] } = cause.finding;
  if (!isFromTrial(cause.finding)) return { Diff: diff(diffOf(cause)), Seen: quote(detail) };
  const lines = detail.map((line) => (isFailedCall(line) ? markup`<b class="bad">${line}</b>\n` : `${line}\n`));
  const isRace = cause.finding.rule === "race";
  const seen = isRace ? markup`<pre class="columns" tabindex="0">${lines}</pre>` : markup`<pre>${lines}</pre>`;
  return {
    Seen: lines.length > 0 && seen,
    Effects: diff(diffOf(cause), [isRace ? "one after the other" : "with no failure", "in this trial"]),
  };
}

function ruleBadge({ rule, severity }: Finding): Markup {
  return badge(SEVERITY_TONES[severity], severity === "error" ? rule : `${rule} (warning)`);
}

function causeCard(cause: Cause, report: Report): Markup {
  const { rule, severity, message, scenario, log = [], next, replay } = cause.finding;
  const tone = SEVERITY_TONES[severity];
  const anchors = cause.all.map((each) => markup`<div id="${findingAnchor(report.findings.indexOf(each))}"></div>`);
  return markup`<article class="card finding ${tone}">${anchors}
<h3>${ruleBadge(cause.finding)} <span>${prose(message)}</span></h3>
${facts({
  At: places([placeOf(cause.finding), ...cause.elsewhere]),
  Scenario: scenarioLink(report, scenario),
  Fault: faultsOf(cause),
  ...evidence(cause),
  Log: quote(printableLog(log)),
  Why: RULES[rule].why,
  Next: prose(next),
  Replay:
    replay &&
    markup`<details><summary>A drill that shows it again</summary><pre class="replay">${replay}</pre></details>`,
})}</article>\n`;
}

function errorCard(error: ReportError): Markup {
  return markup`<article class="card finding bad"><h3>${badge("bad", "stopped")} <span>${prose(error.message)}</span></h3>
${facts({ At: places([placeOf(error)]), Log: quote(printableLog(error.log ?? [])), Next: error.next && prose(error.next) })}</article>\n`;
}

function approvalCard(report: Report): Content {
  const approval = approvalOf(report);
  if (!approval) return false;
  const { digest, pending, text } = approval;
  const tone = pending ? "warn" : "good";
  return markup`<article class="card finding ${tone}"><h3>${badge(tone, pending ? "needs approval" : "approved")}</h3>
${facts({ Digest: markup`<code>${digest}</code>`, Why: text, Next: pending && markup`To approve, CI adds <code>--approve ${digest}</code>.` })}</article>\n`;
}

/** For the top of the page: a link to each finding, since a matrix may stand between. */
export function findingLinks(report: Report): Content {
  const causes = causesOf(report);
  const link = (anchor: string, sign: Content, text: string): Markup =>
    markup`<li><a href="#${anchor}">${sign} <span>${prose(shorten(text, LINK_LENGTH))}</span></a></li>`;
  const linkTo = ({ finding, all: [first = finding] }: Cause): Markup =>
    link(findingAnchor(report.findings.indexOf(first)), ruleBadge(finding), finding.message);
  const more = causes.slice(MAX_LINKS);
  const links = [
    report.error && link("findings", badge("bad", "stopped"), report.error.message),
    ...causes.slice(0, MAX_LINKS).map(linkTo),
    more[0]?.all[0] &&
      link(findingAnchor(report.findings.indexOf(more[0].all[0])), false, plural(more.length, "more finding")),
  ].filter(Boolean);
  return links.length > 0 && markup`<nav aria-label="Findings"><ol>${links}</ol></nav>`;
}

export function findingsSection(report: Report): Content {
  const cards = [
    report.error && errorCard(report.error),
    ...causesOf(report).map((cause) => causeCard(cause, report)),
    approvalCard(report),
  ].filter(Boolean);
  return cards.length > 0 && section("findings", "Findings", "", cards);
}
