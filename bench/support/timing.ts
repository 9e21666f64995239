import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { median } from "./figures.js";

export const REPOSITORY = resolve(import.meta.dirname, "../..");

export interface Timing {
  ms: number;
  /** The peak resident memory of that process alone. */
  megabytes: number;
  stdout: string;
}

const REPORT_MEMORY = join(import.meta.dirname, "report-memory.cjs");

/** Node reads a machine's extra certificates at every start, which takes longer than the start itself. */
export const ENV: NodeJS.ProcessEnv = { ...process.env, NODE_EXTRA_CA_CERTS: undefined };

/** Runs Node from start to exit. A run that fails measures nothing, so it throws. */
export async function timeNode(args: string[], cwd: string, env: NodeJS.ProcessEnv = {}): Promise<Timing> {
  const started = performance.now();
  const child = spawn(process.execPath, ["--require", REPORT_MEMORY, ...args], { cwd, env: { ...ENV, ...env } });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] += text;
    });
  }
  const [code] = await once(child, "close");
  const ms = performance.now() - started;
  if (code !== 0)
    throw new Error(`${args.join(" ")} exited with ${code}\n${output.stdout.slice(-2000)}${output.stderr}`);
  return { ms, megabytes: Number(/maxRSS (\d+)/.exec(output.stderr)?.[1]) / 1024, stdout: output.stdout };
}

export function timeFiredrill(args: string[], cwd: string, env?: NodeJS.ProcessEnv): Promise<Timing> {
  return timeNode([join(REPOSITORY, "dist/cli.js"), ...args], cwd, env);
}

/** The median time and the highest memory of several runs. */
export async function repeat(
  runs: number,
  measure: () => Promise<Omit<Timing, "stdout">>,
): Promise<Omit<Timing, "stdout">> {
  const timings: Omit<Timing, "stdout">[] = [];
  while (timings.length < runs) timings.push(await measure());
  return summary(timings);
}

export function summary(timings: Omit<Timing, "stdout">[]): Omit<Timing, "stdout"> {
  return { ms: median(timings.map(({ ms }) => ms)), megabytes: Math.max(...timings.map(({ megabytes }) => megabytes)) };
}

export function cells({ ms, megabytes }: Omit<Timing, "stdout">): string[] {
  return [`${(ms / 1000).toFixed(2)} s`, megabytes > 0 ? `${megabytes.toFixed(0)} MB` : ""];
}

/** A temporary folder with those files in it. */
export function scratch(files: Record<string, string> = {}): { path: string } & Disposable {
  const path = mkdtempSync(join(tmpdir(), "bench-"));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(path, file)), { recursive: true });
    writeFileSync(join(path, file), text);
  }
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}
