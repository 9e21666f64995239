/** The way through a script's pipes, branches and loops. */
import {
  type AndOr,
  type Command,
  type For,
  forEachChild,
  type Function as ShellFunction,
  type SyntaxNode,
  type Word,
} from "unbash";
import { hasMark, markFor } from "../../marks.js";
import { fieldsOf } from "./expand.js";
import { Jumps } from "./jumps.js";
import type { ShellState } from "./state.js";

export const NOTHING = Buffer.alloc(0);

const BRANCHES = "Which way this goes is known only when the script runs, so every branch was taken.";
const LOOP = "How often this loop runs is known only when the script does, so it was taken once.";
const CUT_SHORT = "Whether this loop is cut short is known only when the script runs, so every turn was taken whole.";
const AMPERSAND = "The & ends the command here, as in a shell. If it is part of an address, quote that.";

/** Before `&&`, most commands are expected to succeed. These are there to ask a question. */
const QUESTION = /^(\[|\(\(|!|(test|false|command -v|which)\b)|(^|\|\s*)(grep|jq -e)\b/;

/** Takes what the flow leads to. */
export interface CommandReader {
  readonly text: string;
  readonly state: ShellState;
  /** How many curl commands and assignments there have been. */
  readonly changes: number;
  /** Throws once the script has gone on for too long. */
  count(node: SyntaxNode): void;
  command(node: Command, input?: Buffer): Buffer;
  define(node: ShellFunction): void;
  remark(node: SyntaxNode, text: string): void;
}

export class Flow {
  readonly jumps = new Jumps();

  constructor(private readonly reader: CommandReader) {}

  all(nodes: readonly SyntaxNode[], input?: Buffer): Buffer {
    return Buffer.concat(nodes.map((node) => this.follow(node, input)));
  }

  /** As in a shell of its own, whose variables and `exit` end with it. */
  apart(follow: () => Buffer): Buffer {
    return this.reader.state.apart(() => this.jumps.within("shell", follow));
  }

  /** Gives what the node prints. */
  follow(node: SyntaxNode, input?: Buffer): Buffer {
    const { state, text } = this.reader;
    if (this.jumps.isUnderWay) return this.#skip(node);
    this.reader.count(node);
    switch (node.type) {
      case "Command":
        return state.deliver(this.reader.command(node, state.inputOf(node.redirects) ?? input), node.redirects);
      case "Redirected":
        return state.deliver(this.follow(node.command, state.inputOf(node.redirects) ?? input), node.redirects);
      case "Pipeline": {
        const pipe = (piped: Buffer | undefined, one: SyntaxNode): Buffer =>
          node.commands.length > 1 ? this.apart(() => this.follow(one, piped)) : this.follow(one, piped);
        return node.commands.reduce(pipe, input) ?? NOTHING;
      }
      case "Subshell":
        return this.apart(() => this.all(childrenOf(node), input));
      case "Function":
        this.reader.define(node);
        return NOTHING;
      case "For":
        return this.#loop(node);
      case "AndOr":
        return this.#chain(node, input);
      case "If":
        this.follow(node.clause);
        return this.#unsure(node, childrenOf(node).slice(1), BRANCHES);
      case "Case":
        return this.#unsure(node, node.items, BRANCHES);
      case "ArithmeticFor":
        state.calculate(text.slice(node.pos, node.body.pos));
        return this.#unsure(node, [node.body], LOOP);
      case "While":
      case "Select":
        return this.#unsure(node, childrenOf(node), LOOP);
      case "ArithmeticCommand":
        state.calculate(text.slice(node.pos, node.end));
        return this.all(childrenOf(node));
      case "CommandExpansion":
        return node.script ? Buffer.from(state.outputOf(node.script)) : NOTHING;
      case "Statement":
        if (node.background && /&\w/.test(text.slice(node.command.end, node.command.end + 2))) {
          this.reader.remark(node, AMPERSAND);
        }
        return this.follow(node.command, input);
      default:
        return this.all(childrenOf(node), input);
    }
  }

  #textOf({ pos, end }: SyntaxNode): string {
    return this.reader.text.slice(pos, end);
  }

  #skip(node: SyntaxNode): Buffer {
    if (/\bcurl\b/.test(this.#textOf(node))) this.reader.remark(node, "Left out what the script never reaches.");
    return NOTHING;
  }

  #chain(node: AndOr, input?: Buffer): Buffer {
    const { commands, operators } = node;
    const fork = commands.findIndex((one, index) => operators[index] === "||" || QUESTION.test(this.#textOf(one)));
    const sure = fork < 0 ? commands : commands.slice(0, fork + 1);
    const first = this.all(sure.slice(0, 1), input);
    const rest = this.jumps.perhaps(() => this.all(sure.slice(1), input));
    this.#unsure(node, commands.slice(sure.length), BRANCHES);
    return Buffer.concat([first, rest]);
  }

  #unsure(node: SyntaxNode, parts: readonly SyntaxNode[], remark: string): Buffer {
    const before = this.reader.changes;
    const output = this.jumps.perhaps(() => this.all(parts));
    if (this.reader.changes > before) this.reader.remark(node, remark);
    return output.length > 0 ? Buffer.from(markFor({ maker: "a branch or a loop" })) : output;
  }

  #loop(node: For): Buffer {
    const { state } = this.reader;
    const words = node.wordlist?.flatMap((word) => loopItems(word, state));
    if (!words?.every((item) => item !== undefined)) {
      state.set(node.name.value, markFor({ maker: "a loop" }));
      return this.#unsure(node, [node.body], LOOP);
    }
    const turn = (item: string): Buffer => {
      if (this.jumps.isUnderWay) return NOTHING;
      state.set(node.name.value, item);
      return this.jumps.within("turn", () => this.follow(node.body));
    };
    const [changes, doubts] = [this.reader.changes, this.jumps.doubts];
    const output = this.jumps.within("loop", () => Buffer.concat(words.map(turn)));
    if (this.reader.changes > changes && this.jumps.doubts > doubts) this.reader.remark(node, CUT_SHORT);
    return output;
  }
}

/** `undefined` stands for items that cannot be listed, such as the files that a pattern matches. */
function loopItems(word: Word, state: ShellState): (string | undefined)[] {
  if (word.parts?.some(({ type }) => type === "Glob")) return [undefined];
  const isUnlisted = (item: string): boolean => (hasMark(item) || item.includes("{")) && !/^["']/.test(word.text);
  return fieldsOf(word, state).map((item) => (isUnlisted(item) ? undefined : item));
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}
