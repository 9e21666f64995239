/** Runs the built CLI as a user would, in a throwaway project. */
import { spawn } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { afterAll } from "vitest";
import type { Report } from "../../src/model/report.js";
import { writeFiles } from "./folder.js";

export const REPOSITORY = resolve(import.meta.dirname, "../..");
export const CLI = join(REPOSITORY, "dist/cli.js");

const folders: string[] = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

export class Sandbox {
  /** The space in the name is on purpose. */
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "a project-")));

  constructor(files: Record<string, string | Buffer> = {}) {
    folders.push(this.root);
    this.write({ "package.json": '{ "type": "module" }', ...files });
  }

  /** A copy of `examples/NAME`. */
  static example(name: string) {
    return new Sandbox().copy(REPOSITORY, "examples", name).link("pg", "ioredis", "firedrill");
  }

  /** Copies in what the folder at that path holds. */
  copy(...path: string[]) {
    cpSync(join(...path), this.root, { recursive: true });
    return this;
  }

  /** Makes packages importable in the project. */
  link(...packages: string[]) {
    mkdirSync(this.path("node_modules"), { recursive: true });
    for (const name of packages) {
      symlinkSync(
        name === "firedrill" ? REPOSITORY : join(REPOSITORY, "node_modules", name),
        this.path(`node_modules/${name}`),
      );
    }
    return this;
  }

  path(file: string) {
    return join(this.root, file);
  }

  read(file: string) {
    return readFileSync(this.path(file), "utf8");
  }

  write(files: Record<string, string | Buffer>) {
    writeFiles(this.root, files);
    return this;
  }

  /** Replaces text that must be there. */
  edit(file: string, from: string | RegExp, to: string) {
    const before = this.read(file);
    const after = before.replace(from, () => to);
    if (after === before) throw new Error(`${file} does not hold ${from}`);
    return this.write({ [file]: after });
  }

  start(args: string[], env: NodeJS.ProcessEnv = {}) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd: this.root,
      env: { ...process.env, FORCE_COLOR: undefined, ...env },
      stdio: ["ignore", "pipe", "pipe"],
    });
    const output = { stdout: "", stderr: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
    const done = new Promise<{ code: number | null; stdout: string; stderr: string }>((finish) => {
      child.on("close", (code) => finish({ code, ...output }));
    });
    return { child, done };
  }

  run(args: string[], env?: NodeJS.ProcessEnv) {
    return this.start(args, env).done;
  }

  /** The `--json` report, which must agree with the exit code. */
  async report(args: string[], env?: NodeJS.ProcessEnv): Promise<Report> {
    const { code, stdout, stderr } = await this.run([...args, "--json"], env);
    const report = JSON.parse(stdout);
    if (report.exitCode !== code || stderr)
      throw new Error(`exit ${code}, report ${report.exitCode}, stderr: ${stderr}`);
    return report;
  }
}

/** The exit code and the rules that fired, with the error if there is one: a failed assertion then shows the cause. */
export function verdict({ exitCode, findings, error }: Report) {
  return {
    exitCode,
    rules: [...new Set(findings.map(({ rule }) => rule))].sort(),
    ...(error && { error: error.message }),
  };
}
