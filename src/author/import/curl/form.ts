/** The parts that `--form` sends. */
import { basename, extname } from "node:path";
import { UsageError } from "../../../core/errors.js";
import type { Part } from "../../payload.js";
import type { ReadNamed } from "./data.js";
import type { Options } from "./flags.js";

/** A quoted or a bare word, up to the semicolon that ends it. */
const WORD = String.raw`\s*(?:"((?:[^"\\]|\\.)*)"[^;]*|([^;]*))`;
const CONTENT = new RegExp(`^${WORD}`, "s");
const FILENAME = new RegExp(`;\\s*filename=${WORD}`, "is");

/** A type has parameters of its own, such as its charset. */
const TYPE = /;\s*type=(.*?)\s*(?=;\s*(?:filename|headers|encoder)=|$)/is;

/** All that curl knows. */
const TYPES: Record<string, string> = {
  ...{ ".gif": "image/gif", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png" },
  ...{ ".svg": "image/svg+xml", ".txt": "text/plain", ".htm": "text/html", ".html": "text/html" },
  ...{ ".pdf": "application/pdf", ".xml": "application/xml" },
};

const typeOf = (file: string): string | undefined => TYPES[extname(file).toLowerCase()];

function wordOf([, quoted, bare = ""]: string[]): string {
  return quoted?.replace(/\\(["\\])/g, "$1") ?? bare.trimEnd();
}

/** `@` starts an upload, and `<` the text of a file. */
function partOf(name: string, value: string, read: ReadNamed): Part {
  const [mark = ""] = /^[@<]/.exec(value) ?? [];
  const content = CONTENT.exec(value.slice(mark.length)) ?? [""];
  const [text, settings] = [wordOf(content), value.slice(mark.length + content[0].length)];
  const isNested = value.startsWith("(") || (mark === "@" && content[2]?.includes(","));
  if (isNested || /;\s*(headers|encoder)=/i.test(settings)) {
    throw new UsageError(`The form field ${name} has parts or headers of its own, which a drill cannot send.`, {
      next: "Put the whole body in a file, and send it with --data-binary.",
    });
  }
  const named = FILENAME.exec(settings);
  const given = TYPE.exec(settings)?.[1];
  const bytes = mark ? read(text) : Buffer.from(text);
  if (mark === "@" || (named && !mark)) {
    const filename = named ? wordOf(named) : basename(text);
    return { filename, type: given ?? typeOf(filename) ?? (mark ? typeOf(text) : undefined), bytes };
  }
  const guessed = mark ? typeOf(text) : undefined;
  const type = given ?? (guessed === "text/plain" ? undefined : guessed);
  return type ? { text: bytes.toString(), type } : bytes.toString();
}

export function partsOf(options: Options, read: ReadNamed): [name: string, part: Part][] {
  return options
    .filter(([flag]) => flag === "form" || flag === "form-string")
    .map(([flag, field]) => {
      const [, name, value = ""] = /^([^=]*)=(.*)$/s.exec(field) ?? [];
      if (name === undefined) throw new UsageError('A form field in the curl command is not of the form "name=value".');
      return [name, flag === "form" ? partOf(name, value, read) : value];
    });
}
