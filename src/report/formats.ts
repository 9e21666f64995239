import type { Report } from "../model/report.js";
import { unicodeEscape } from "../util/text.js";

export type Render = (report: Report) => string;

export interface Format {
  /** The flag, without its dashes. */
  name: string;
  description: string;
  /** Loaded on demand, so that a plain run pays for none of them. */
  load(): Promise<Render>;
}

/** What `JSON.stringify` leaves as it is, though a terminal or a CI runner would act on it. */
const ACTIVE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|#(?=#\[)/g;

export function renderJson(report: object): string {
  return `${JSON.stringify(report, null, 2).replace(ACTIVE, unicodeEscape)}\n`;
}

/** The formats that go to a file. Each gets a flag, and has to pass the conformance suite. */
export const FILE_FORMATS: readonly Format[] = [
  { name: "json-file", description: "the JSON report", load: async () => renderJson },
  { name: "junit", description: "JUnit XML", load: async () => (await import("./junit.js")).renderJunit },
  { name: "sarif", description: "SARIF 2.1.0", load: async () => (await import("./sarif.js")).renderSarif },
  {
    name: "markdown",
    description: "a Markdown summary",
    load: async () => (await import("./markdown.js")).renderMarkdown,
  },
  { name: "html", description: "one HTML page", load: async () => (await import("./html.js")).renderHtml },
];
