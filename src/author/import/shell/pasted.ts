/** A command that was copied from a manual or a terminal often has slips that a shell would trip over. */
import { type Command, forEachChild, parse, type SyntaxNode } from "unbash";
import { lineFinder } from "../../../util/lines.js";
import { isCurl, type Remark } from "./script.js";

const AMPERSAND = "The & ends the command in a shell, but was taken as part of the address. Quote the address.";
const PLACEHOLDER = "A word in angle brackets was taken as text. If it stands for a value, put that in the step.";
const UNREADABLE = "Left out a line that a shell could not read.";

/** Each round parses the text again. */
const MAX_ROUNDS = 200;

interface Mend {
  pos: number;
  end: number;
  /** What takes the place of that text. It has no line break, so lines keep their numbers. */
  text: string;
  remark: string;
}

function curlCommandsIn(node: SyntaxNode, found: Command[] = []): Command[] {
  if (
    node.type === "Command" &&
    [node.name, node.args[0]].some((word) => word?.type === "Word" && isCurl(word.value))
  ) {
    found.push(node);
  }
  forEachChild(node, (child) => curlCommandsIn(child, found));
  return found;
}

function escaping(pattern: RegExp, text: string, pos: number, remark: string): Mend[] {
  pattern.lastIndex = pos;
  const [found] = pattern.exec(text) ?? [];
  return found ? [{ pos, end: pos + found.length, text: found.replace(/[&<>]/g, "\\$&"), remark }] : [];
}

/** `?a=1&b=2` with no quotes round it, and `/orders/<id>`. */
function slipsIn({ args, redirects, end }: Command, text: string): Mend[] {
  const hasQuery = args.at(-1)?.text.includes("?");
  return [
    ...redirects.flatMap(({ pos }) => escaping(/(?<=\S)<[\w-]+>/y, text, pos, PLACEHOLDER)),
    ...(hasQuery ? escaping(/(&[\w%[\].-]+=[\w%.,:/@+~*=-]*)+/y, text, end, AMPERSAND) : []),
  ];
}

function mendsFor(text: string): Mend[] {
  const script = parse(text);
  const commands = script.commands.flatMap((statement) => curlCommandsIn(statement));
  const slips = commands.flatMap((command) => slipsIn(command, text));
  const [error] = script.errors ?? [];
  if (slips.length > 0 || !error) return slips;
  // Such as an answer that was copied along with its command.
  const pos = text.lastIndexOf("\n", error.pos - 1) + 1;
  const end = `${text}\n`.indexOf("\n", pos);
  const isOfCurl = /\bcurl\b/.test(text.slice(pos, end)) || commands.some((one) => one.pos <= end && one.end >= pos);
  return isOfCurl || pos === end || text.startsWith("#!") ? [] : [{ pos, end, text: "", remark: UNREADABLE }];
}

/** The text as its author meant it, and a remark on each change. */
export function withoutSlips(source: string): { text: string; remarks: Remark[] } {
  let text = source;
  const remarks: Remark[] = [];
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const [mends, lineOf] = [mendsFor(text).sort((a, b) => a.pos - b.pos), lineFinder(text)];
    if (mends.length === 0) break;
    remarks.push(...mends.map(({ pos, remark }) => ({ line: lineOf(pos), text: remark })));
    for (const mend of mends.reverse()) text = text.slice(0, mend.pos) + mend.text + text.slice(mend.end);
  }
  return { text, remarks };
}
