/** Follows a script for sh or bash from top to bottom, to find its curl commands and their words. Nothing is run. */
import { type Command, type ParsedScript, parse, type Function as ShellFunction, type SyntaxNode } from "unbash";
import { UsageError } from "../../../core/errors.js";
import { markFor, showMarks } from "../../marks.js";
import { fieldsOf } from "./expand.js";
import { type CommandReader, Flow, NOTHING } from "./flow.js";
import { HARMLESS, PROGRAMS, unwrapped } from "./programs.js";
import {
  type CurlCommand,
  checkIsProgram,
  isCurl,
  lineFinder,
  type Remark,
  remarkOnPrograms,
  type Script,
} from "./script.js";
import { ShellState } from "./state.js";

/** Loops and functions can make a short script long, or endless. */
const MAX_COMMANDS = 100_000;
const MAX_CALL_DEPTH = 20;

export function readPosixScript(text: string, file: string): Script {
  return new Reader(text, file).read();
}

class Reader implements CommandReader {
  readonly #commands: CurlCommand[] = [];
  readonly #remarks: Remark[] = [];
  readonly #programs = new Set<string>();
  readonly #functions = new Map<string, { body: SyntaxNode; isCalled?: true }>();
  readonly state = new ShellState((script) => this.script(script).toString());
  readonly #flow = new Flow(this);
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
    return { commands: this.#commands, remarks: [...this.#remarks, ...remarkOnPrograms(this.#programs)] };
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

  command(node: Command, input?: Buffer): Buffer {
    if (++this.#followed > MAX_COMMANDS) throw this.#error(node, `The script runs over ${MAX_COMMANDS} commands.`);
    const state = this.state;
    const open = node.redirects.find((one) => one.type === "HereDoc" && !one.closing);
    if (open) throw this.#error(open, "A here-document is never closed.");
    // An assignment before a program is for that program alone.
    const assignments = (node.name ? node.args : node.prefix).filter((one) => one.type === "Assignment");
    for (const assignment of assignments) state.assign(assignment);
    this.#assigned += assignments.length;
    if (!node.name) return input ?? NOTHING;

    const words = [node.name, ...node.args].flatMap((word) => (word.type === "Word" ? fieldsOf(word, state) : []));
    const [program = "", ...args] = unwrapped(words);
    const called = this.#functions.get(program);
    if (called && program === words[0]) {
      if (++this.#depth > MAX_CALL_DEPTH) throw this.#error(node, `The function ${program} calls itself.`);
      called.isCalled = true;
      const output = state.withArguments(args, () => this.#flow.follow(called.body, input));
      this.#depth--;
      return output;
    }
    if (isCurl(program)) {
      const files = input ? new Map(state.files).set("-", input) : state.files;
      const answer = this.#commands.push({ line: this.#lineOf(node.pos), words: args, files }) - 1;
      return Buffer.from(markFor({ maker: "curl", answer }));
    }
    if (state.perform(program, args)) return NOTHING;
    checkIsProgram(program, { file: this.file, line: this.#lineOf(node.pos) });
    const name = showMarks(program);
    if (!HARMLESS.has(program)) {
      const runsCurl = args.some((arg) => isCurl(arg) || /(^|\s)curl\s/.test(arg));
      if (runsCurl) this.remark(node, `Left out a curl command that ${name} runs.`);
      else this.#programs.add(name);
    }
    return Buffer.from(PROGRAMS.get(program)?.({ args, input, read: state.read }) ?? markFor({ maker: name }));
  }
}
