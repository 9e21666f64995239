/** Finds curl commands in what somebody pasted or saved, by the rules of the shell that it is for. */
import { UsageError } from "../../../core/errors.js";
import { lineFinder } from "../../../util/lines.js";
import { readCmdScript } from "./cmd.js";
import { readPosixScript } from "./posix.js";
import type { Script } from "./script.js";

/** What a POSIX shell takes as one piece: a here-document, a quoted string, an escape or a comment. Or else a caret. */
const PIECE =
  /<<-?\s*['"\\]?(\w+).*?\n\t*\1\b|\$'(?:[^'\\]|\\.)*'|'[^']*'|(?:"(?:[^"\\]|\\.)*")+|\\.|(?<=^|\s)#[^\n]*|\^["\n]|\s`\n/gs;

/** In double quotes: carets as escapes, or the browser's own word that it ran on Windows. */
const QUOTED_FOR_CMD = /^"(\^[{[]|User-Agent: Mozilla\/5\.0 \(Windows)|\^\\\^|\^%\^/i;

function isForCmd(piece: string): boolean {
  if (!piece.startsWith('"')) return piece.startsWith("^");
  // A script for sh joins quoted pieces only round a variable.
  const doublesQuotes = /^"(?:[^"\\]|\\.)*""/s.test(piece) && !/\$[{(A-Z_a-z]\w*[})]?""|""\$[{(A-Z_a-z]/.test(piece);
  return doublesQuotes || QUOTED_FOR_CMD.test(piece);
}

/** Whether curl, or what PowerShell has in its place, is named as a program. */
export function mentionsCurl(text: string): boolean {
  return /(^|[\s(`/\\=@"'])(curl(\.exe)?["']?|Invoke-(WebRequest|RestMethod))(\s|$)/.test(text);
}

export function readScript(source: string, file: string): Script {
  const text = source.replace(/\r\n?/g, "\n");
  const pieces = text.startsWith("#!") ? [] : [...text.matchAll(PIECE)];
  const powerShell =
    pieces.find(([piece]) => /^\s`/.test(piece)) ?? /^(\$\w+ *= *)?Invoke-(WebRequest|RestMethod)\s/m.exec(text);
  if (powerShell || /\.ps1$/i.test(file)) {
    throw new UsageError("This is written for PowerShell, whose versions pass quotes on in different ways.", {
      at: { file, line: lineFinder(text)(powerShell?.index ?? 0) },
      next: 'Use "Copy as cURL", for bash or for cmd.',
    });
  }
  const isBatch = /\.(bat|cmd)$/i.test(file) || /^@echo off/i.test(text);
  return isBatch || pieces.some(([piece]) => isForCmd(piece)) ? readCmdScript(text, file) : readPosixScript(text, file);
}
