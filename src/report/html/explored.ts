import type { CallFailure } from "../../model/call.js";
import type { ExploredCall, ExploredRequest, Finding, Report, TrialCell } from "../../model/report.js";
import { plural } from "../../util/text.js";
import { SEVERITY_TONES } from "../describe.js";
import { isFailedCall } from "../failed-call.js";
import { type Content, type Markup, markup } from "../markup.js";
import { describeTrials, isAbout, nameOfCall, nameOfRequest, WAYS } from "../trials.js";
import { badge, findingAnchor, scenarioLink, section, table } from "./parts.js";

const MEANINGS: Record<CallFailure, string> = {
  error: "refused with an error",
  cut: "reset, not carried out",
  lost: "carried out, answer lost",
  hang: "never answered",
};

const TONES = { passed: "good", undecided: "warn", "not tried": "quiet" } as const;

/** Many trials are one finding, which shows only one of them, so a cell takes the nearest of its rule. */
function findingOf(
  { rule }: TrialCell,
  call: ExploredCall | undefined,
  request: ExploredRequest,
  all: Finding[],
): Finding | undefined {
  const nearness = ({ scenario, dependency, detail = [] }: Finding): number =>
    4 * Number(detail.some((line) => isFailedCall(line) && !!call && line.includes(call.call))) +
    2 * Number(scenario === request.scenario) +
    Number(dependency === call?.dependency);
  return all
    .filter((finding) => finding.rule === rule && isAbout(finding, request))
    .sort((a, b) => nearness(b) - nearness(a))[0];
}

function verdict(
  cell: TrialCell,
  call: ExploredCall | undefined,
  request: ExploredRequest,
  { findings, known = [] }: Report,
): Markup {
  if (cell.verdict !== "finding") return badge(TONES[cell.verdict], cell.verdict);
  const name = cell.rule ?? cell.verdict;
  const finding = findingOf(cell, call, request, [...findings, ...known]);
  if (!finding) return badge("warn", name);
  if (!findings.includes(finding)) return markup`<a href="#known">${badge("warn", `known ${name}`)}</a>`;
  const label = badge(SEVERITY_TONES[finding.severity], name);
  return markup`<a href="#${findingAnchor(findings.indexOf(finding))}">${label}</a>`;
}

function callRow(call: ExploredCall, request: ExploredRequest, report: Report): Markup {
  const cells = WAYS.map((way) => {
    const cell = call.ways[way];
    if (!cell) return markup`<td></td>`;
    return markup`<td>${verdict(cell, call, request, report)} <small>${cell.text}</small></td>`;
  });
  return markup`<tr><th scope="row"><small>${call.dependency}</small> <code>${nameOfCall(call)}</code></th>${cells}</tr>\n`;
}

function otherTrials(name: string, request: ExploredRequest, report: Report): Content {
  const rows = (request.others ?? []).map(
    (cell) =>
      markup`<tr><th scope="row"><small>${cell.kind}</small> ${cell.name}</th><td>${verdict(cell, undefined, request, report)} <small>${cell.text}</small></td></tr>\n`,
  );
  return rows.length > 0 && table(`Other trials of ${name}`, ["Trial", "Outcome"], markup`<tbody>${rows}</tbody>`);
}

/** For each request, its calls against the ways of failing. An empty cell was not planned. */
export function exploredSection(report: Report): Content {
  const { explored } = report;
  if (!explored) return false;
  const headings = ["Call", ...WAYS.map((way) => markup`<code>${way}</code> <small>${MEANINGS[way]}</small>`)];
  const requests = explored.map((request) => {
    const name = nameOfRequest(request, explored);
    const rows = request.calls.map((call) => callRow(call, request, report));
    const title = scenarioLink(report, request.scenario, markup`<code>${name}</code>`);
    return markup`<h3 class="file">${title} ${rows.length > 0 && markup`<small>${plural(rows.length, "call")}</small>`}</h3>
${rows.length > 0 && table(`Trials of ${name}`, headings, markup`<tbody>${rows}</tbody>`)}${otherTrials(name, request, report)}\n`;
  });
  return section("explored", "Explored", describeTrials(explored), requests);
}
