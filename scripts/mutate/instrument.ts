/** Source files with all their mutants in them, each behind a switch. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { digestOf } from "./memory.js";

export interface Mutant {
  id: string;
  /** Those of all the mutants in its file. */
  siblings: string[];
  /** The same for as long as its file is. */
  digest: string;
  description: string;
}

type Position = { line: number; column: number };

/** As much of Stryker's interface as is used. */
interface Instrumenter {
  instrument(
    files: object[],
    options: object,
  ): Promise<{
    files: { name: string; content: string }[];
    mutants: {
      id: string;
      fileName: string;
      replacement: string;
      status?: string;
      location: { start: Position; end: Position };
    }[];
  }>;
}

const SILENT = { debug() {}, info() {}, warn() {}, isDebugEnabled: (): boolean => false };

/** A table of keys also says how each is read, which is no part of its policy. */
const READING = {
  shouldIgnore: ({ node }: { node: { key?: { name?: string }; id?: { name?: string } } }): string | undefined =>
    /^(schema|read|readEntry|readDependency)$/.test((node.key ?? node.id)?.name ?? "") ? "it reads a key" : undefined,
};

const OPTIONS = { plugins: null, ignorers: [READING], excludedMutations: ["StringLiteral"] };

const brief = (code: string): string => code.replace(/\s+/g, " ").replace(/^(.{50}).{4,}(.{30})$/, "$1…$2");

/** `sources` are by absolute path. */
export async function instrument(
  cache: string,
  paths: string[],
): Promise<{ sources: Map<string, string>; mutants: Mutant[] }> {
  const entry = createRequire(join(cache, "package.json")).resolve("@stryker-mutator/instrumenter");
  const instrumenter: Instrumenter = new (await import(pathToFileURL(entry).href)).Instrumenter(SILENT);
  const files = paths.map((path) => ({ name: resolve(path), content: readFileSync(path, "utf8"), mutate: true }));
  const made = await instrumenter.instrument(files, OPTIONS);
  const mutants = files.flatMap(({ name, content }) => {
    const own = made.mutants.filter(({ fileName, status }) => fileName === name && status !== "Ignored");
    const siblings = own.map(({ id }) => id);
    const lines = content.split("\n");
    const offsetOf = ({ line, column }: Position): number =>
      lines.slice(0, line).reduce((sum, text) => sum + text.length + 1, column);
    return own.map(({ id, replacement, location: { start, end } }) => {
      const [from, to] = [offsetOf(start), offsetOf(end)];
      const digest = digestOf(`${from} ${to} ${replacement} ${content}`);
      const change = `${brief(content.slice(from, to))}  →  ${brief(replacement)}`;
      return { id, siblings, digest, description: `${relative(".", name)}:${start.line + 1}  ${change}` };
    });
  });
  return { sources: new Map(made.files.map(({ name, content }) => [name, content])), mutants };
}
