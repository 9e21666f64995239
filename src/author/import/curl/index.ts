/** From the curl commands of a script to one visit. */
import { normalize } from "node:path";
import { describeSpan, UsageError } from "../../../core/errors.js";
import { groupBy, unique } from "../../../util/group.js";
import { headerValues } from "../../../util/http.js";
import { type Call, describeCall, type Imported, textsOf } from "../../call.js";
import { isCredential } from "../../draft/credentials.js";
import { SHELL_VARIABLE } from "../../draft/secrets.js";
import { isIncidental } from "../../draft/select.js";
import { hasMark, showMarks, unknownsIn } from "../../marks.js";
import { chooseOrigin, noteIncidental } from "../origin.js";
import type { CurlCommand, Remark, Script } from "../shell/script.js";
import { type Addressed, curlCalls } from "./call.js";
import type { ReadNamed } from "./data.js";
import { has, type Options, readOptions } from "./flags.js";

export interface CurlSource {
  /** Unset for a command that was given as arguments. */
  file?: string;
  read: ReadNamed;
  /** The one that was asked for. */
  origin?: string;
  /** No shell has been told apart from the words, so `$NAME` is a variable however it was quoted. */
  isUnquoted?: boolean;
}

/** The command needs something that only running the script would give. */
class Unknowable extends Error {}

function checkKnowable(call: Call): void {
  const { values, fixed } = textsOf(call);
  const stuck = [...values.flatMap(unknownsIn).filter(({ name }) => !name), ...fixed.flatMap(unknownsIn)];
  const [first] = stuck.map(({ name, maker }) =>
    name ? `$${name} where a drill takes no variable` : `what comes of ${maker}`,
  );
  if (first) throw new Unknowable(`it sends ${first}`);
}

function readerOf({ files }: CurlCommand, read: ReadNamed): ReadNamed {
  return (file) => {
    const isInput = file === "-" || file === "/dev/stdin";
    const made = files?.get(isInput ? "-" : normalize(file));
    if (made) return made;
    if (isInput) throw new Unknowable("it reads standard input, and nothing gives it any");
    if (hasMark(file)) throw new Unknowable(`it reads the file ${showMarks(file)}`);
    return read(file);
  };
}

/** A drill has one jar of cookies, which starts empty and which every step uses. */
function remarkOnCookies(options: Options, jars: Set<string>): string | undefined {
  const cookies = headerValues(options, "cookie");
  const read = cookies.filter((value) => value !== "" && !value.includes("=") && !hasMark(value));
  const written = headerValues(options, "cookie-jar");
  const foreign = read.find((jar) => !jars.has(jar) && !written.includes(jar));
  const isWithout = jars.size > 0 && cookies.length === 0;
  for (const jar of written) jars.add(jar);
  if (foreign) return `Left out the cookies in ${foreign}. A drill starts with none: sign in with a step.`;
  return isWithout ? "curl sends no cookies here, but a drill sends those that earlier steps got." : undefined;
}

/** A quoted `$NAME` is text to a shell, but where it is a whole value a variable was likely meant. */
function remarkOnDollars({ path, headers }: Call): string | undefined {
  const values = [...path.split(/[/?&=]/), ...headers.flatMap(([name, value]) => (isCredential(name) ? [] : value))];
  const name = values.find((value) => SHELL_VARIABLE.test(value));
  return name && `${name} is sent as that text, as its quotes say. For a variable, use double quotes.`;
}

export async function importCurl(script: Script, source: CurlSource): Promise<Imported> {
  const { file, read, origin } = source;
  const remarks: Remark[] = [...script.remarks];
  const found: Addressed[] = [];
  const jars = new Set<string>();
  for (const [id, command] of script.commands.entries()) {
    const { line } = command;
    const remark = (text?: string): unknown => text && remarks.push({ line, text: showMarks(text) });
    try {
      for (const options of readOptions(command.words).filter((one) => !has(one, "version", "help"))) {
        const calls = await curlCalls(options, { read: readerOf(command, read), remark });
        for (const { call } of calls) checkKnowable(call);
        remark(remarkOnCookies(options, jars));
        if (!source.isUnquoted) for (const { call } of calls) remark(remarkOnDollars(call));
        const hasVariables = source.isUnquoted || "in credentials";
        found.push(...calls.map((one): Addressed => ({ ...one, call: { ...one.call, id, hasVariables } })));
      }
    } catch (error) {
      if (error instanceof Unknowable) remark(`Left out this command: ${error.message}.`);
      else if (!(error instanceof UsageError)) throw error;
      else throw new UsageError(showMarks(error.message), { ...error.details, ...(file && { at: { file, line } }) });
    }
  }

  const notes = [...groupBy(remarks, ({ text }) => text)].map(([text, all]) => {
    const [line, ...others] = unique(all.flatMap((one) => one.line ?? []));
    const also = others.length > 0 ? ` Also on line ${others.join(", ")}.` : "";
    return file ? `${describeSpan({ file, line })}: ${text}${also}` : text;
  });
  const isBrowsers = ({ origin, call }: Addressed): boolean =>
    !/^(https?|unix):/.test(origin) || (found.length > 1 && !call.isHandWritten && isIncidental(call));
  const wanted = found.filter((one) => !isBrowsers(one));
  const at = file ? { file } : undefined;
  if (wanted.length === 0) throw new UsageError("There is no HTTP request to import.", { at, next: notes[0] });
  const chosen = chooseOrigin(wanted, origin, at);
  const calls = chosen.requests.map(({ call }) => call);
  const [first, second] = calls;
  const name = first && !second ? showMarks(describeCall(first)) : "imported requests";
  return {
    visits: [{ name, calls, assigned: script.assigned }],
    notes: [...notes, ...noteIncidental(found.length - wanted.length), ...chosen.notes],
  };
}
