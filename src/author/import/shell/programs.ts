/** What the few programs that scripts put round curl would print. None is run. */
import { hasMark, markFor, soleUnknown } from "../../marks.js";
import { isCurl } from "./script.js";

interface Invocation {
  args: string[];
  input?: Buffer;
  read(file: string): Buffer | undefined;
}

/** Gives `undefined` where the output cannot be told. */
type Program = (invocation: Invocation) => Buffer | string | undefined;

/** A filter of jq that only picks one value: `.data.items[0].id`. */
const PICK = /^(\.[A-Za-z_]\w*|\.?\[\d+\])+$/;

const cat: Program = ({ args, input, read }) => {
  const contents = args.length > 0 ? args.map((file) => (file === "-" ? input : read(file))) : [input];
  return contents.every((bytes) => bytes !== undefined) ? Buffer.concat(contents) : undefined;
};

const echo: Program = ({ args }) => {
  if (args[0] === "-n") return args.slice(1).join(" ");
  return /^-[neE]+$/.test(args[0] ?? "") ? undefined : `${args.join(" ")}\n`;
};

const printf: Program = ({ args: [format = "", ...values] }) => {
  if (/^-|%[^sd]|\\[^n]/.test(format) || format.split("%").length <= values.length) return undefined;
  return format.replace(/%[sd]|\\n/g, (code) => (code === "\\n" ? "\n" : (values.shift() ?? "")));
};

const base64: Program = ({ args, input }) => {
  if (!input || hasMark(input)) return undefined;
  if (/^-w ?0$/.test(args.join(" "))) return input.toString("base64");
  return args.length === 0 ? input.toString("base64").replace(/.{1,76}/g, "$&\n") : undefined;
};

const seq: Program = ({ args }) => {
  const [first = Number.NaN, last = Number.NaN] = (args.length === 1 ? ["1", ...args] : args).map(Number);
  if (args.length > 2 || !Number.isInteger(last - first) || last - first > 1000) return undefined;
  return Array.from({ length: last - first + 1 }, (_, index) => `${first + index}\n`).join("");
};

/** A pick from an earlier answer is what a drill's `capture` does. */
const jq: Program = ({ args, ...rest }) => {
  const [whole = "", ...files] = args.filter((arg) => !/^(-[rej]+|--raw-output)$/.test(arg));
  const filter = whole.replace(/\s*\/\/\s*(empty|"")$/, "");
  const source = PICK.test(filter) ? cat({ ...rest, args: files }) : undefined;
  const { answer, selector = "$" } = soleUnknown(source?.toString().trim() ?? "") ?? {};
  if (answer === undefined) return undefined;
  const name = (filter.match(/[A-Za-z_]\w*/g)?.at(-1) ?? "value").toUpperCase();
  return markFor({ name, maker: "curl", answer, selector: selector + filter.replaceAll(".[", "[") });
};

/** A capture has no quotes or line ends to take off. */
const tr: Program = ({ args: [option, removed = ""], input }) => {
  const isPick = soleUnknown(input?.toString().trim() ?? "")?.selector !== undefined;
  return isPick && option === "-d" && /^("|\\[rn])+$/.test(removed) ? input : undefined;
};

const tee: Program = ({ input }) => input;

export const PROGRAMS = new Map(Object.entries({ cat, echo, printf, base64, seq, jq, tr, tee }));

/** The files that a command writes by itself, with what they then hold. `output` is what it would print. */
export function filesWritten(program: string, args: string[], output: Buffer): [file: string, bytes: Buffer][] {
  const unknown = Buffer.from(markFor({ maker: program }));
  const names = args.filter((arg) => !arg.startsWith("-"));
  const after = (option: RegExp): string[] => args.filter((_, index) => option.test(args[index - 1] ?? ""));
  if (isCurl(program)) return after(/^(-[sSfkLv]*o|--output)$/).map((file) => [file, output]);
  if (program === "tee") return names.map((file) => [file, names.length === args.length ? output : unknown]);
  if (program === "sort") return after(/^-o$/).map((file) => [file, unknown]);
  const isInPlace = program === "sed" && args.some((arg) => /^(-[A-Za-z]*i|--in-place)/.test(arg));
  return isInPlace ? names.slice(1).map((file) => [file, unknown]) : [];
}

/** These change nothing that a request could find. */
export const HARMLESS = new Set([
  ...PROGRAMS.keys(),
  ...["true", "false", ":", "[", "test", "trap", "wait"],
  ...["grep", "head", "tail", "sed", "awk", "cut", "wc", "sort", "less", "diff", "json_pp", "xmllint"],
  ...["date", "uuidgen", "which", "type", "hash", "dirname", "basename", "pwd", "mktemp", "clear"],
]);

/** The command that `sudo`, `env`, `timeout 5` and the like run. */
export function unwrapped(words: string[]): string[] {
  const [program = "", next = ""] = words;
  if (program === "command" && /^-[vV]$/.test(next)) return ["type", ...words.slice(2)];
  // `$` is a prompt that was copied with the command.
  if (!/^(\$|(\S*\/)?(sudo|env|command|exec|nohup|time|timeout|winpty))$/.test(program)) return words;
  const start = words.findIndex((word, index) => index > 0 && !/^(\w+=|[\d.]+[smh]?$)/.test(word));
  return start < 0 || words[start]?.startsWith("-") ? words : unwrapped(words.slice(start));
}
