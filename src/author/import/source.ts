import { existsSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { listExamples } from "../../contract/examples/operations.js";
import { loadContract } from "../../contract/index.js";
import { codeOf, messageOf, UsageError } from "../../core/errors.js";
import { textOfFile } from "../../core/text-of-file.js";
import { lineFinder } from "../../util/lines.js";
import type { Imported } from "../call.js";
import { importCurl } from "./curl/index.js";
import { harCalls } from "./har.js";
import { exampleVisits } from "./openapi.js";
import { mentionsCurl, readScript } from "./shell/index.js";

const STDIN = "-";

/** A HAR file or an OpenAPI document may well have curl commands in its text. */
function isScript(text: string): boolean {
  const startsAsOne = /^(#!|(\s*#.*\n)*\s*((\$ )?curl|set |(export )?\w+=))/.test(text);
  const isDocument = /^\s*\{\s*"/.test(text) || /^["']?(openapi|swagger)["']?\s*:/m.test(text);
  return mentionsCurl(text) && (startsAsOne || !isDocument);
}

function readIfPresent(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw new UsageError(`The file cannot be read: ${messageOf(error)}.`, { at: { file } });
  }
}

function mustRead(file: string): Buffer {
  const bytes = readIfPresent(file);
  if (!bytes) throw new UsageError(`There is no file ${file}.`);
  return bytes;
}

/** Reads what `import` was given: the words of a curl command, one quoted command, a file, or `-` for stdin. */
export async function readSource([first = "", ...rest]: string[], origin?: string): Promise<Imported> {
  if (first === "curl") {
    return importCurl({ commands: [{ words: rest }], remarks: [] }, { read: mustRead, origin, isUnquoted: true });
  }
  if (rest.length > 0)
    throw new UsageError("Import one file or one curl command at a time.", { next: "Quote the command." });
  if (mentionsCurl(first) && !existsSync(first)) {
    return importCurl(readScript(first, "the command"), { read: mustRead, origin });
  }

  const file = first === STDIN ? "stdin" : first;
  const bytes = first === STDIN ? await buffer(process.stdin) : mustRead(file);
  const text = textOfFile(bytes, file);
  if (isScript(text)) return importCurl(readScript(text, file), { file, read: mustRead, origin });
  if (/\.har$/i.test(file) || /^\s*\{\s*"log"/.test(text)) {
    const { calls, notes } = await harCalls(file, jsonOf(file, text), origin);
    return { visits: [{ name: `the visit in ${basename(file)}`, calls }], notes };
  }
  if (!/(openapi|swagger)["']?\s*:/.test(text)) {
    throw new UsageError("This is not a curl command, a HAR file or an OpenAPI document.", { at: { file } });
  }
  const contract = await loadContract(file, (name) => (first === STDIN && name === file ? bytes : readIfPresent(name)));
  const imported = exampleVisits(listExamples(contract));
  if (imported.visits.length > 0) return imported;
  throw new UsageError("The document has no operation with enough examples to send.", {
    at: { file },
    next: imported.notes[0],
  });
}

function jsonOf(file: string, text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the file, which may hold credentials.
    const position = Number(/position (\d+)/.exec(messageOf(error))?.[1] ?? text.length);
    const line = lineFinder(text)(position);
    throw new UsageError("The HAR file is not valid JSON.", { at: { file, line }, next: "Export it again." });
  }
}
