/** The way through a script's pipes, branches and loops. */
import {
  type Command,
  type For,
  forEachChild,
  type ParsedScript,
  type Function as ShellFunction,
  type SyntaxNode,
  type Word,
} from "unbash";
import { hasMark, markFor } from "../../marks.js";
import { fieldsOf } from "./expand.js";
import type { ShellState } from "./state.js";

export const NOTHING = Buffer.alloc(0);

const BRANCHES = "Which way this goes is known only when the script runs, so every branch was taken.";
const LOOP = "How often this loop runs is known only when the script does, so it was taken once.";

/** Takes what the flow leads to. */
export interface CommandReader {
  readonly text: string;
  readonly state: ShellState;
  /** How many curl commands and assignments there have been. */
  readonly changes: number;
  command(node: Command, input?: Buffer): Buffer;
  script(node: ParsedScript): Buffer;
  define(node: ShellFunction): void;
  remark(node: SyntaxNode, text: string): void;
}

export class Flow {
  constructor(private readonly reader: CommandReader) {}

  all(nodes: readonly SyntaxNode[], input?: Buffer): Buffer {
    return Buffer.concat(nodes.map((node) => this.follow(node, input)));
  }

  /** Gives what the node prints. */
  follow(node: SyntaxNode, input?: Buffer): Buffer {
    const { state } = this.reader;
    switch (node.type) {
      case "Command":
        return state.deliver(this.reader.command(node, state.inputOf(node.redirects) ?? input), node.redirects);
      case "Redirected":
        return state.deliver(this.follow(node.command, input), node.redirects);
      case "Pipeline":
        return node.commands.reduce<Buffer | undefined>((piped, one) => this.follow(one, piped), input) ?? NOTHING;
      case "Function":
        this.reader.define(node);
        return NOTHING;
      case "For":
        return this.#loop(node);
      case "AndOr": {
        const sure = node.operators.includes("||") ? node.operators.indexOf("||") + 1 : node.commands.length;
        const [first, rest] = [node.commands.slice(0, sure), node.commands.slice(sure)];
        const output = this.all(first, input);
        this.#unsure(node, rest, BRANCHES);
        return output;
      }
      case "If":
        this.follow(node.clause);
        return this.#unsure(node, childrenOf(node).slice(1), BRANCHES);
      case "Case":
        return this.#unsure(node, node.items, BRANCHES);
      case "While":
      case "Select":
      case "ArithmeticFor":
        return this.#unsure(node, childrenOf(node), LOOP);
      case "CommandExpansion":
        return node.script ? this.reader.script(node.script) : NOTHING;
      case "Statement":
        if (node.background && /&\w/.test(this.reader.text.slice(node.command.end, node.command.end + 2))) {
          this.reader.remark(
            node,
            "The & ends the command here, as in a shell. If it is part of an address, quote that.",
          );
        }
        return this.follow(node.command, input);
      default:
        return this.all(childrenOf(node), input);
    }
  }

  #unsure(node: SyntaxNode, parts: readonly SyntaxNode[], remark: string): Buffer {
    const before = this.reader.changes;
    const output = this.all(parts);
    if (this.reader.changes > before) this.reader.remark(node, remark);
    return output.length > 0 ? Buffer.from(markFor({ maker: "a branch or a loop" })) : output;
  }

  #loop(node: For): Buffer {
    const words = node.wordlist?.flatMap((word) => loopItems(word, this.reader.state));
    const turn = (item: string): Buffer => {
      this.reader.state.set(node.name.value, item);
      return this.follow(node.body);
    };
    if (words?.every((item) => item !== undefined)) return Buffer.concat(words.map(turn));
    this.reader.state.set(node.name.value, markFor({ maker: "a loop" }));
    return this.#unsure(node, [node.body], LOOP);
  }
}

/** `undefined` stands for items that cannot be listed, such as the files that a pattern matches. */
function loopItems(word: Word, state: ShellState): (string | undefined)[] {
  const [, first, last] = /^\{([1-9]\d{0,2}|0)\.\.(\d{1,3})\}$/.exec(word.text)?.map(Number) ?? [];
  if (first !== undefined && last !== undefined && first <= last) {
    return Array.from({ length: last - first + 1 }, (_, index) => String(first + index));
  }
  if (word.parts?.some(({ type }) => type === "Glob" || type === "BraceExpansion")) return [undefined];
  return fieldsOf(word, state).map((item) => (hasMark(item) && !word.text.startsWith('"') ? undefined : item));
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => children.push(child));
  return children;
}
