/**
 * A value that a script gets only when it runs travels through an import as a mark. A mark is letters and digits, so it
 * is still whole after its text has been split, encoded for a URL or read as JSON.
 */
import { randomBytes } from "node:crypto";

export interface Unknown {
  /** The variable that holds it. Without one, no drill can supply it. */
  name?: string;
  /** What makes it, for a reader: `date`. Unset for a variable of the environment. */
  maker?: string;
  /** The `id` of the call whose answer it is. */
  answer?: number;
  /** The part of that answer, as JSONPath. */
  selector?: string;
}

const PREFIX = `m${randomBytes(8).toString("hex")}`;
const MARK = new RegExp(`${PREFIX}([\\da-f]+)z`);

export function markFor(unknown: Unknown): string {
  return `${PREFIX}${Buffer.from(JSON.stringify(unknown)).toString("hex")}z`;
}

/** The marks of a text, and what stands between them. */
export function splitAtMarks(text: string): (string | Unknown)[] {
  return text
    .split(MARK)
    .map((piece, index): string | Unknown => (index % 2 ? JSON.parse(Buffer.from(piece, "hex").toString()) : piece))
    .filter((piece) => piece !== "");
}

export function unknownsIn(text: string): Unknown[] {
  return splitAtMarks(text).filter((piece) => typeof piece !== "string");
}

export function hasMark(text: string | Buffer): boolean {
  return text.includes(PREFIX);
}

/** What the text stands for, if it is one mark and nothing else. */
export function soleUnknown(text: string): Unknown | undefined {
  const [first, ...rest] = splitAtMarks(text);
  return typeof first === "object" && rest.length === 0 ? first : undefined;
}

/** The text with each mark much as the script had it. */
export function showMarks(text: string): string {
  const show = ({ name, maker }: Unknown): string => (name ? `$${name}` : `$(${maker})`);
  return splitAtMarks(text)
    .map((piece) => (typeof piece === "string" ? piece : show(piece)))
    .join("");
}
