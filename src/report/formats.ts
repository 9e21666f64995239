import type { Report } from "../model/report.js";

export type Render = (report: Report) => string;

export interface Format {
  /** The flag, without its dashes. */
  name: string;
  description: string;
  /** Loaded on demand, so that a plain run pays for none of them. */
  load(): Promise<Render>;
}

export function renderJson(report: Report): string {
  return `${JSON.stringify(report, null, 2)}\n`;
}

/** The formats that go to a file. */
export const FILE_FORMATS = [
  { name: "json-file", description: "the JSON report", load: async () => renderJson },
] as const satisfies readonly Format[];
