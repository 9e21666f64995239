/** The variables and files that a script has made so far. */
import { readFileSync, statSync } from "node:fs";
import type { Assignment, ParsedScript, Redirection } from "unbash";
import { markFor, soleUnknown, unknownsIn } from "../../marks.js";
import { fieldsOf, hereDocument, type Surroundings, textOf } from "./expand.js";

export class ShellState implements Surroundings {
  readonly variables = new Map<string, string[]>();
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
    const sole = soleUnknown(text);
    const unknown = sole?.maker ? sole : unknownsIn(text).find((one) => !one.name);
    this.variables.set(name, [unknown ? markFor({ ...(sole ?? { maker: unknown.maker }), name }) : text]);
  }

  /** Does what one of the shell's own commands does to variables, and says whether `program` is one. */
  perform(program: string, args: string[]): boolean {
    const names = args.filter((arg) => /^[A-Za-z_]\w*$/.test(arg));
    if (program === "shift") this.variables.get("@")?.splice(0, Number(args[0] ?? 1));
    if (program === "unset") for (const name of names) this.variables.set(name, []);
    if (program === "read") for (const name of names) this.set(name, markFor({ maker: "read" }));
    return /^(shift|unset|read|export|local|readonly|declare|typeset)$/.test(program);
  }

  /** Follows a function's body, in which `$1` is its own argument. */
  withArguments(args: string[], follow: () => Buffer): Buffer {
    const outer = this.variables.get("@");
    this.variables.set("@", args);
    const output = follow();
    if (outer) this.variables.set("@", outer);
    else this.variables.delete("@");
    return output;
  }

  /** Only a plain file, since a device such as `/dev/urandom` has no end. */
  readonly read = (file: string): Buffer | undefined => {
    try {
      return this.files.get(file) ?? (statSync(file).isFile() ? readFileSync(file) : undefined);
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
    this.files = new Map(this.files).set(file, before ? Buffer.concat([before, output]) : output);
    return Buffer.alloc(0);
  }
}
