import type { Report } from "../../model/report.js";
import { splitAtMarks } from "../../util/marks.js";
import { diffTone, MARKS, type Tone } from "../describe.js";
import { type Content, type Markup, markup } from "../markup.js";
import { printableLines } from "../printable.js";

export function section(id: string, title: string, aside: Content, content: Content): Markup {
  return markup`<section id="${id}"><h2>${title} <small>${aside}</small></h2>\n${content}</section>\n`;
}

/** The mark repeats the colour, for readers who cannot tell red from green. */
export function badge(tone: Tone, text: string): Markup {
  return markup`<span class="badge ${tone}"><span aria-hidden="true">${MARKS[tone]}</span> ${text}</span>`;
}

/** A status. Its colour says whether it was a success, unless a finding holds it to be `wrong`. */
export function answerBadge(text: string, outcome: string, wrong?: Tone): Markup {
  if (!wrong) return markup`<span class="answer ${outcome}">${text}</span>`;
  return markup`<span class="answer wrong ${wrong}"><span role="img" aria-label="wrong:">${MARKS[wrong]}</span> ${text}</span>`;
}

/** Text in which what stands between backticks is code. */
export function prose(text: string): Content {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? markup`<code>${part}</code>` : part));
}

export function quote(lines: readonly string[] = []): Content {
  return lines.length > 0 && markup`<pre>${lines.join("\n")}</pre>`;
}

export function diff(lines: readonly string[] = [], [wanted, got] = ["wanted", "got"]): Content {
  const rows = lines.flatMap(printableLines).map((line) => {
    const pieces = splitAtMarks(line).map((piece, index) => (index % 2 === 1 ? markup`<mark>${piece}</mark>` : piece));
    return markup`<span class="${diffTone(line)}">${pieces}\n</span>`;
  });
  const key = markup`<p class="key"><span class="good">− ${wanted}</span> <span class="bad">+ ${got}</span></p>`;
  return rows.length > 0 && markup`<div class="diff">${key}<pre>${rows}</pre></div>`;
}

/** Labelled values. Those that are empty are left out. */
export function facts(entries: Record<string, Content>): Markup {
  const rows = Object.entries(entries).map(([term, value]) => value && markup`<dt>${term}</dt><dd>${value}</dd>`);
  return markup`<dl>${rows}</dl>`;
}

export function table(label: string, headings: Content[], bodies: Content): Markup {
  const head = headings.map((heading) => markup`<th scope="col">${heading}</th>`);
  return markup`<div class="card scroll" tabindex="0" role="group" aria-label="${label}"><table><thead><tr>${head}</tr></thead>${bodies}</table></div>`;
}

export function scenarioAnchor(index: number): string {
  return `scenario-${index + 1}`;
}

export function findingAnchor(index: number): string {
  return `finding-${index + 1}`;
}

/** Links to a scenario's timeline, where the report has that scenario. */
export function scenarioLink({ scenarios }: Report, id: string | undefined, content?: Content): Content {
  const index = scenarios.findIndex((scenario) => scenario.id === id);
  return index < 0 ? content : markup`<a href="#${scenarioAnchor(index)}">${content ?? scenarios[index]?.name}</a>`;
}
