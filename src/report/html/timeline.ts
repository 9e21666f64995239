import type { Report, ScenarioResult, ShownMessage, TimelineEvent } from "../../model/report.js";
import { describeDuration } from "../../util/duration.js";
import { groupBy } from "../../util/group.js";
import { describeAnswer, STATUS_TONES } from "../describe.js";
import { type Content, type Markup, markup } from "../markup.js";
import { printableLog } from "../printable.js";
import { type Accusation, accusationsIn, type Exchange, wrongInTimeline } from "../wrong-answers.js";
import { answerBadge, badge, diff, quote, scenarioAnchor, section } from "./parts.js";

function message(title: string, shown: ShownMessage | undefined): Content {
  if (!shown || (shown.headers.length === 0 && shown.body === "")) return false;
  const headers = shown.headers.map(([name, value]) => markup`<span class="quiet">${name}:</span> ${value}\n`);
  return markup`<div><p class="key">${title}</p><pre>${headers}${headers.length > 0 && shown.body && "\n"}${shown.body}</pre></div>`;
}

function lines(title: string, shown: string[] = []): Content {
  return shown.length > 0 && markup`<div><p class="key">${title}</p><pre>${shown.join("\n")}</pre></div>`;
}

function exchange(event: Exchange, wrong: Accusation | undefined): Markup {
  const { text, answer, request, response } = event;
  const differs = (event.diff ?? []).length > 0;
  const answered = answer.status !== null;
  const why = differs ? badge(wrong?.tone ?? "bad", "differs") : wrong && badge(wrong.tone, wrong.finding.rule);
  return markup`<details${(differs || wrong) && markup` open`}><summary><code>${text}</code>
${answerBadge(describeAnswer(answer), answered && answer.status < 400 ? "up" : "down", wrong?.tone ?? (differs ? "bad" : undefined))}
${answered && markup`<small>${describeDuration(answer.ms)}</small>`} ${why}</summary>
${diff(event.diff)}<div class="messages">${message("Request", request)}${message("Response", response)}${lines("Calls", event.calls)}${lines("Effects", event.effects)}</div></details>`;
}

function eventContent(event: TimelineEvent, wrong?: Accusation): Content {
  if (event.kind === "exchange") return exchange(event, wrong);
  if (event.kind === "log") return quote(printableLog([event.text]));
  return markup`<p><b>${event.kind}</b> ${event.text}</p>`;
}

function eventItem(event: TimelineEvent, wrong?: Accusation): Markup {
  const time = `${event.ms < 0 ? "−" : ""}${(Math.abs(event.ms) / 1000).toFixed(3)}`;
  const line = event.line !== undefined && markup`<small class="line">line ${event.line}</small>`;
  return markup`<li class="${event.kind}"><span class="time">${time}</span><div>${eventContent(event, wrong)}</div>${line}</li>\n`;
}

function scenarioDetails(scenario: ScenarioResult, index: number, accusations: Accusation[] = []): Markup {
  const { name, status, ms, reason, file } = scenario;
  const timeline = scenario.timeline.toSorted((a, b) => a.ms - b.ms);
  const wrong = wrongInTimeline(accusations, timeline, file);
  const events = timeline.map((event) => eventItem(event, wrong.get(event)));
  const content =
    events.length > 0
      ? markup`<ol class="timeline">${events}</ol>`
      : markup`<p class="empty">Nothing was sent or printed.</p>`;
  // The anchor is inside the element, so that following a link to it opens the element.
  return markup`<details class="scenario"${status === "failed" && events.length > 0 && markup` open`}><summary>${badge(STATUS_TONES[status], status)}
<span class="name">${name}</span> <small>${[status !== "skipped" && describeDuration(ms), reason].filter(Boolean).join(" · ")}</small></summary>
<div id="${scenarioAnchor(index)}">${content}</div></details>\n`;
}

/** Each scenario's exchanges, faults and log lines on one timeline. */
export function scenariosSection(report: Report): Content {
  const accused = accusationsIn(report);
  const files = [...groupBy([...report.scenarios.entries()], ([, { file }]) => file)].map(
    ([file, group]) =>
      markup`<h3 class="file"><code>${file}</code></h3><div class="card">${group.map(([index, scenario]) => scenarioDetails(scenario, index, accused.get(scenario.id)))}</div>\n`,
  );
  return (
    files.length > 0 && section("scenarios", "Scenarios", "requests, faults and the service's log, in seconds", files)
  );
}
