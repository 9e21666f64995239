/** Follows a script for sh or bash from top to bottom, to find its curl commands and their words. Nothing is run. */
import { type Command, type ParsedScript, parse, type Function as ShellFunction, type SyntaxNode } from "unbash";
import { UsageError } from "../../../core/errors.js";
import { lineFinder } from "../../../util/lines.js";
import { markFor, showMarks } from "../../marks.js";
import { fieldsOf, hasBareBraces } from "./expand.js";
import { type CommandReader, Flow, NOTHING } from "./flow.js";
import { withoutSlips } from "./pasted.js";
import { filesWritten, HARMLESS, PROGRAMS, unwrapped } from "./programs.js";
import { type CurlCommand, checkIsProgram, isCurl, type Remark, remarkOnPrograms, type Script } from "./script.js";
import { ShellState } from "./state.js";

/** Loops and functions can make a short script long, or endless. */
const MAX_STEPS = 300_000;
const MAX_CALL_DEPTH = 20;

const BRACES = "The braces were taken as text, as sh takes them. Bash would make several words of them.";

export function readPosixScript(source: string, file: string): Script {
  const { text, remarks } = withoutSlips(source);
  const script = new Reader(text, file).read();
  return { ...script, remarks: [...remarks, ...script.remarks] };
}

class Reader implements CommandReader {
  readonly #commands: CurlCommand[] = [];
  readonly #remarks: Remark[] = [];
  readonly #programs = new Set<string>();
  readonly #functions = new Map<string, { body: SyntaxNode; isCalled?: true }>();
  readonly state = new ShellState((script) => this.#flow.apart(() => this.script(script)).toString());
  readonly #flow: Flow = new Flow(this);
  readonly #lineOf: (offset: number) => number;
  #followed = 0;
  #assigned = 0;
  #depth = 0;

  constructor(
    readonly text: string,
    private readonly file: string,
  ) {
    this.#lineOf = lineFinder(text);
  }

  get changes(): number {
    return this.#commands.length + this.#assigned;
  }

  define({ name, body }: ShellFunction): void {
    this.#functions.set(name.value, { body });
  }

  read(): Script {
    this.script(parse(this.text));
    for (const [name, { body, isCalled }] of this.#functions) {
      const holdsCurl = /\bcurl\b/.test(this.text.slice(body.pos, body.end));
      if (!isCalled && holdsCurl) this.remark(body, `Left out the function ${name}, which the script does not call.`);
    }
    const remarks = [...this.#remarks, ...remarkOnPrograms(this.#programs)];
    return { commands: this.#commands, remarks, assigned: this.state.assigned };
  }

  remark({ pos }: SyntaxNode, text: string): void {
    this.#remarks.push({ line: this.#lineOf(pos), text });
  }

  #error({ pos }: { pos: number }, message: string): UsageError {
    return new UsageError(message, { at: { file: this.file, line: this.#lineOf(pos) } });
  }

  script(script: ParsedScript): Buffer {
    const [error] = script.errors ?? [];
    if (!error) return this.#flow.all(script.commands);
    const cause = /^unterminated .*quote/.test(error.message) ? "a quote is never closed" : error.message;
    throw this.#error(error, `A shell could not read this: ${cause}.`);
  }

  count(node: SyntaxNode): void {
    if (++this.#followed > MAX_STEPS) throw this.#error(node, "The script runs too many commands to be imported.");
  }

  command(node: Command, input?: Buffer): Buffer {
    const state = this.state;
    const open = node.redirects.find((one) => one.type === "HereDoc" && !one.closing);
    if (open) throw this.#error(open, "A here-document is never closed.");
    // An assignment before a program is for that program alone.
    this.#assign(node.name ? node.args : node.prefix, /^(local|declare|typeset)$/.test(node.name?.value ?? ""));
    if (!node.name) return input ?? NOTHING;

    const words = [node.name, ...node.args].flatMap((word) => (word.type === "Word" ? fieldsOf(word, state) : []));
    const [program = "", ...args] = unwrapped(words);
    const called = program === words[0] && this.#functions.get(program);
    if (called) {
      if (++this.#depth > MAX_CALL_DEPTH) throw this.#error(node, `The function ${program} calls itself.`);
      called.isCalled = true;
      const output = state.withArguments(args, () => {
        this.#assign(node.prefix, true);
        return this.#flow.jumps.within("function", () => this.#flow.follow(called.body, input));
      });
      this.#depth--;
      return output;
    }
    if (state.perform(program, args) || this.#flow.jumps.perform(program, args)) return NOTHING;
    const output = isCurl(program) ? this.#curl(node, args, input) : this.#other(node, program, args, input);
    for (const [file, bytes] of filesWritten(program, args, output)) state.write(file, bytes);
    return output;
  }

  #assign(pieces: Command["args"] | Command["prefix"], isLocal: boolean): void {
    const isKept = isLocal && !pieces.some((one) => one.type === "Word" && /^-\w*g/.test(one.value));
    for (const one of pieces) {
      if (isKept && one.type === "Word") this.state.makeLocal(one.value);
      if (one.type !== "Assignment") continue;
      if (isKept) this.state.makeLocal(one.name);
      this.state.assign(one);
      this.#assigned++;
    }
  }

  #curl(node: Command, words: string[], input?: Buffer): Buffer {
    if (node.args.some((word) => word.type === "Word" && hasBareBraces(word))) this.remark(node, BRACES);
    const files = input ? new Map(this.state.files).set("-", input) : this.state.files;
    const answer = this.#commands.push({ line: this.#lineOf(node.pos), words, files }) - 1;
    return Buffer.from(markFor({ maker: "curl", answer }));
  }

  #other(node: Command, program: string, args: string[], input?: Buffer): Buffer {
    checkIsProgram(program, { file: this.file, line: this.#lineOf(node.pos) });
    const name = showMarks(program);
    const isHarmless = HARMLESS.has(program);
    const runsCurl = (!isHarmless || program === "trap") && args.some((arg) => isCurl(arg) || /(^|\s)curl\s/.test(arg));
    if (runsCurl) this.remark(node, `Left out a curl command that ${name} runs.`);
    else if (!isHarmless) this.#programs.add(name);
    return Buffer.from(PROGRAMS.get(program)?.({ args, input, read: this.state.read }) ?? markFor({ maker: name }));
  }
}
