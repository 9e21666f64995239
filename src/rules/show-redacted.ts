/** A difference holds a value as JSON, and a text body line by line. Either would keep a secret from being recognised. */
import type { Redactor } from "../core/redactor.js";
import type { Difference } from "../model/history.js";

/** One that is left open matches too, so that no text is searched twice. */
const STRING = /"[^"\\]*(?:\\.[^"\\]*)*"?/g;

/** Has `change` see each JSON string in `text` as what it stands for. */
function inStrings(text: string, change: (value: string) => string): string {
  return text.replace(STRING, (literal) => {
    try {
      const value: string = JSON.parse(literal);
      const changed = change(value);
      return changed === value ? literal : JSON.stringify(changed);
    } catch {
      return literal;
    }
  });
}

/** Also where the secret was escaped in the body already, as in the JSON of a stream's event. */
export function redactValue(text: string, redactor: Redactor): string {
  const shown = redactor.text(text);
  return shown.includes("\\\\") ? inStrings(shown, (value) => redactor.text(value)) : shown;
}

/** Hides the lines of `body` that hold a part of a secret of several lines. */
export function withoutSplitSecrets(differences: Difference[], body: string, redactor: Redactor): Difference[] {
  const redacted = redactor.text(body);
  if (redacted === body) return differences;
  const safe = new Set(redacted.split("\n"));
  const hide = (line: string): string => (safe.has(redactor.text(line)) ? line : "[redacted]");
  return differences.map((difference) => {
    const { got } = difference;
    if (got === undefined || !isOfLines(difference)) return difference;
    return { ...difference, got: inStrings(got, (lines) => lines.split("\n").map(hide).join("\n")) };
  });
}

export const isOfLines = ({ where }: Difference): boolean => where.startsWith("body, line");
