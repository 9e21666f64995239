import type { Report, ScenarioResult, ShownMessage, TimelineEvent } from "../../model/report.js";
import { describeDuration } from "../../util/duration.js";
import { groupBy } from "../../util/group.js";
import { describeAnswer, STATUS_TONES } from "../describe.js";
import { type Content, type Markup, markup } from "../markup.js";
import { printableLog } from "../printable.js";
import { anchorOf, badge, diff, quote, section } from "./parts.js";

function message(title: string, shown: ShownMessage | undefined): Content {
  if (!shown || (shown.headers.length === 0 && shown.body === "")) return false;
  const headers = shown.headers.map(([name, value]) => markup`<span class="quiet">${name}:</span> ${value}\n`);
  return markup`<div><p class="key">${title}</p><pre>${headers}${headers.length > 0 && shown.body && "\n"}${shown.body}</pre></div>`;
}

function lines(title: string, shown: string[] = []): Content {
  return shown.length > 0 && markup`<div><p class="key">${title}</p><pre>${shown.join("\n")}</pre></div>`;
}

function exchange(event: Extract<TimelineEvent, { kind: "exchange" }>): Markup {
  const { text, answer, request, response } = event;
  const differs = (event.diff ?? []).length > 0;
  const answered = answer.status !== null;
  return markup`<details${differs && markup` open`}><summary><code>${text}</code>
<span class="answer ${answered && answer.status < 400 ? "up" : "down"}">${describeAnswer(answer)}</span>
${answered && markup`<small>${describeDuration(answer.ms)}</small>`} ${differs && badge("bad", "differs")}</summary>
${diff(event.diff)}<div class="messages">${message("Request", request)}${message("Response", response)}${lines("Calls", event.calls)}${lines("Effects", event.effects)}</div></details>`;
}

function eventContent(event: TimelineEvent): Content {
  if (event.kind === "exchange") return exchange(event);
  if (event.kind === "log") return quote(printableLog([event.text]));
  return markup`<p><b>${event.kind}</b> ${event.text}</p>`;
}

function eventItem(event: TimelineEvent): Markup {
  const time = `${event.ms < 0 ? "−" : ""}${(Math.abs(event.ms) / 1000).toFixed(3)}`;
  const line = event.line !== undefined && markup`<small class="line">line ${event.line}</small>`;
  return markup`<li class="${event.kind}"><span class="time">${time}</span><div>${eventContent(event)}</div>${line}</li>\n`;
}

function scenarioDetails({ name, status, ms, reason, timeline }: ScenarioResult, index: number): Markup {
  const events = timeline.toSorted((a, b) => a.ms - b.ms).map(eventItem);
  const content =
    events.length > 0
      ? markup`<ol class="timeline">${events}</ol>`
      : markup`<p class="empty">Nothing was sent or printed.</p>`;
  // The anchor is inside the element, so that following a link to it opens the element.
  return markup`<details class="scenario"${status === "failed" && events.length > 0 && markup` open`}><summary>${badge(STATUS_TONES[status], status)}
<span class="name">${name}</span> <small>${[status !== "skipped" && describeDuration(ms), reason].filter(Boolean).join(" · ")}</small></summary>
<div id="${anchorOf(index)}">${content}</div></details>\n`;
}

/** Each scenario's exchanges, faults and log lines on one timeline. */
export function scenariosSection({ scenarios }: Report): Content {
  const files = [...groupBy([...scenarios.entries()], ([, { file }]) => file)].map(
    ([file, group]) =>
      markup`<h3 class="file"><code>${file}</code></h3><div class="card">${group.map(([index, scenario]) => scenarioDetails(scenario, index))}</div>\n`,
  );
  return (
    files.length > 0 && section("scenarios", "Scenarios", "requests, faults and the service's log, in seconds", files)
  );
}
