/** The variables and files that a script has made so far. */
import { readFileSync, statSync } from "node:fs";
import { normalize } from "node:path";
import type { Assignment, ParsedScript, Redirection } from "unbash";
import { UsageError } from "../../../core/errors.js";
import { markFor, soleUnknown, unknownsIn } from "../../marks.js";
import { fieldsOf, hereDocument, type Surroundings, textOf } from "./expand.js";

/** The variable in `i++`, `--i`, `i = 1` or `i += 1`. */
const CALCULATED = /([A-Za-z_]\w*)\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))|(?:\+\+|--)\s*([A-Za-z_]\w*)/g;

/** A variable that is doubled again and again would fill the memory. */
const MAX_VALUE_LENGTH = 2 ** 26;

export class ShellState implements Surroundings {
  variables = new Map<string, string[]>();
  /** Each text that a variable has had, with the variable's name. */
  readonly assigned = new Map<string, string>();
  /** What the variables of the function that is being read hide. */
  #hidden: Map<string, string[] | undefined> | undefined;
  /** Replaced and never changed, so that each command keeps the files as they were for it. */
  files: ReadonlyMap<string, Buffer> = new Map();

  constructor(readonly outputOf: (script: ParsedScript) => string) {}

  assign({ name, value, append, index }: Assignment): void {
    const old = append ? (this.variables.get(name) ?? []) : [];
    if (value.type === "ArrayValue") {
      this.variables.set(name, [...old, ...value.elements.flatMap((word) => fieldsOf(word, this))]);
    } else {
      this.set(name, index ? markFor({ maker: `${name}[…]=` }) : (old[0] ?? "") + textOf(value, this));
    }
  }

  /** What cannot be worked out takes the variable's name, under which a drill can be given it. */
  set(name: string, text: string): void {
    if (text.length > MAX_VALUE_LENGTH) throw new UsageError(`The script's variable ${name} grows past 64 MiB.`);
    if (!this.assigned.has(text)) this.assigned.set(text, name);
    const sole = soleUnknown(text);
    const unknown = sole?.maker ? sole : unknownsIn(text).find((one) => !one.name);
    this.variables.set(name, [unknown ? markFor({ ...(sole ?? { maker: unknown.maker }), name }) : text]);
  }

  /** Arithmetic is not worked out, so the variables that it sets are no longer known. */
  calculate(expression: string): void {
    for (const [, before, name = before ?? ""] of expression.matchAll(CALCULATED)) {
      this.set(name, markFor({ maker: "arithmetic" }));
    }
  }

  /** Makes a variable the function's own. */
  makeLocal(name: string): void {
    if (this.#hidden?.has(name) === false) this.#hidden.set(name, this.variables.get(name));
  }

  /** Follows a subshell, whose variables end with it. */
  apart(follow: () => Buffer): Buffer {
    const outer = this.variables;
    this.variables = new Map(outer);
    const output = follow();
    this.variables = outer;
    return output;
  }

  /** Does what one of the shell's own commands does to variables, and says whether `program` is one. */
  perform(program: string, args: string[]): boolean {
    const names = args.filter((arg) => /^[A-Za-z_]\w*$/.test(arg));
    const given = this.variables.get("@");
    if (program === "shift" && given) this.variables.set("@", given.slice(Number(args[0] ?? 1)));
    if (program === "set" && args[0] === "--") this.variables.set("@", args.slice(1));
    if (program === "let") this.calculate(args.join());
    if (program === "printf" && args[0] === "-v") this.set(args[1] ?? "", markFor({ maker: "printf" }));
    if (program === "unset") for (const name of names) this.variables.set(name, []);
    if (program === "read") for (const name of names) this.set(name, markFor({ maker: "read" }));
    return /^(shift|set|let|unset|read|export|local|readonly|declare|typeset)$/.test(program);
  }

  /** Follows a function's body, in which `$1` is its own argument. */
  withArguments(args: string[], follow: () => Buffer): Buffer {
    const [outer, hidden] = [this.#hidden, new Map([["@", this.variables.get("@")]])];
    this.#hidden = hidden;
    this.variables.set("@", args);
    const output = follow();
    for (const [name, value] of hidden) {
      if (value) this.variables.set(name, value);
      else this.variables.delete(name);
    }
    this.#hidden = outer;
    return output;
  }

  write(file: string, bytes: Buffer): void {
    this.files = new Map(this.files).set(normalize(file), bytes);
  }

  /** Only a plain file, since a device such as `/dev/urandom` has no end. */
  readonly read = (file: string): Buffer | undefined => {
    try {
      return this.files.get(normalize(file)) ?? (statSync(file).isFile() ? readFileSync(file) : undefined);
    } catch {
      return undefined;
    }
  };

  /** A command's standard input, if its redirections set it. */
  inputOf(redirects: readonly Redirection[]): Buffer | undefined {
    const last = redirects.findLast(({ operator }) => /^<+-?$/.test(operator));
    if (last?.type === "HereDoc") return Buffer.from(hereDocument(last, this));
    if (!last?.target) return undefined;
    const text = textOf(last.target, this);
    if (last.type === "HereString") return Buffer.from(`${text}\n`);
    return this.read(text) ?? Buffer.from(markFor({ maker: `the file ${text}, which cannot be read` }));
  }

  /** What is left of a command's output once its redirections have sent it to a file. */
  deliver(output: Buffer, redirects: readonly Redirection[]): Buffer {
    const last = redirects.findLast(
      ({ operator, descriptor }) =>
        operator.includes(">") && (descriptor?.type !== "FileDescriptor" || descriptor.value === 1),
    );
    if (last?.type !== "Redirect" || !last.target) return output;
    const file = textOf(last.target, this);
    const before = last.operator.endsWith(">>") ? this.read(file) : undefined;
    this.write(file, before ? Buffer.concat([before, output]) : output);
    return Buffer.alloc(0);
  }
}
