import { printableLines } from "./printable.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };

/** HTML or XML that is ready to be written out. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

function serialise(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (content === false || content === null || content === undefined) return "";
  if (typeof content === "object") return content.map(serialise).join("");
  return printableLines(String(content))
    .join("\n")
    .replace(/[&<>"']/g, (char) => ENTITIES[char] ?? char);
}

/** A template tag for HTML and XML. A string put into it stays text, in an element or in a quoted attribute. */
export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, index) => part + serialise(contents[index])).join(""));
}
