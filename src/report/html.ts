import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { KnownFinding, Report } from "../model/report.js";
import { assetPath, packageVersion } from "../util/asset.js";
import { MARKS, placeOf } from "./describe.js";
import { budgetsSection } from "./html/budgets.js";
import { coverageSection } from "./html/coverage.js";
import { exploredSection } from "./html/explored.js";
import { findingLinks, findingsSection } from "./html/findings.js";
import { matrixSection } from "./html/matrix.js";
import { prose, section } from "./html/parts.js";
import { scenariosSection } from "./html/timeline.js";
import { type Content, Markup, markup } from "./markup.js";
import { verdictOf } from "./verdict.js";

function listSection(id: string, title: string, items: Content[]): Content {
  const list = markup`<ul class="card list">${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
  return items.length > 0 && section(id, title, "", list);
}

function knownItem({ rule, message, reason, ...at }: KnownFinding): Content {
  return markup`<b>${rule}</b> ${prose(message)} ${at.file && markup`<code>${placeOf(at)}</code>`}<br><small>Accepted: ${reason}</small>`;
}

function header(report: Report): Markup {
  const { passed, word, summary } = verdictOf(report);
  const tone = passed ? "good" : "bad";
  const dependencies = report.dependencies.map(
    ({ name, description }) => markup`<li><b>${name}</b> ${prose(description)}</li>`,
  );
  return markup`<header class="${tone}"><p class="command"><code>firedrill ${report.command}</code> ${report.folder}</p>
<h1><span aria-hidden="true">${MARKS[tone]}</span> ${word}</h1><p>${summary}</p>
${findingLinks(report)}
${dependencies.length > 0 && markup`<ul aria-label="Dependencies">${dependencies}</ul>`}</header>`;
}

/** One page with no script, that loads nothing. Its policy allows its own style sheet and no more. */
export function renderHtml(report: Report): string {
  // A parser reads CRLF as LF before it takes the hash, and a checkout on Windows may have CRLF.
  const css = readFileSync(assetPath("report/html/page.css"), "utf8").replaceAll("\r\n", "\n");
  const hash = createHash("sha256").update(css).digest("base64");
  const notes = report.notes.map((note) => [note.file && markup`<code>${placeOf(note)}</code> `, prose(note.message)]);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-${hash}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${verdictOf(report).word} · firedrill ${report.command}</title>
<style>${new Markup(css)}</style>
</head>
<body>
${header(report)}
<main>
${[
  matrixSection(report),
  findingsSection(report),
  listSection("known", "Known", (report.known ?? []).map(knownItem)),
  exploredSection(report),
  budgetsSection(report),
  scenariosSection(report),
  coverageSection(report),
  listSection("notes", "Notes", notes),
  listSection(
    "written",
    "Written",
    (report.written ?? []).map((file) => markup`<code>${file}</code>`),
  ),
]}</main>
<footer>firedrill ${packageVersion()} · exit code ${report.exitCode}</footer>
</body>
</html>
`.text;
}
