import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { quote } from "shlex";
import { expect, onTestFinished, vi } from "vitest";
import { type BridgeOptions, startBridge } from "../../src/bridge/index.js";

export const TOKEN = "a-token-for-the-tests";
const SCRIPTED_AGENT = join(import.meta.dirname, "fixtures", "scripted-agent.mjs");

/** See fixtures/scripted-agent.mjs. With `hold`, it waits after `stdout` until `release()`, and then prints `after`. */
export interface Script {
  stdout?: string;
  encoding?: string;
  stderr?: string;
  hold?: boolean;
  after?: string;
  exit?: number;
  child?: boolean;
}

export function until<T>(condition: () => T | Promise<T>) {
  return vi.waitUntil(condition, { timeout: 60_000, interval: 20 });
}

/** A zombie is not alive: in a container, nothing may be there to collect it. */
export function isAlive(pid: number) {
  return /^\s*[^Z\s]/.test(spawnSync("/bin/ps", ["-o", "stat=", "-p", String(pid)], { encoding: "utf8" }).stdout);
}

/** A folder with one source and a scripted agent, whose path has a space in it. */
export function makeDesk() {
  const root = mkdtempSync(join(tmpdir(), "bridge test "));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const desk = {
    root,
    sources: join(root, "sources"),
    state: join(root, "state"),
    agentPath: join(root, "bin", "model"),
    write(path: string, content: string | Buffer, mode = 0o644) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content, { mode });
    },
    install(name: string) {
      const command = [process.execPath, SCRIPTED_AGENT, root].map(quote).join(" ");
      desk.write(`bin/${name}`, `#!/bin/sh\nexec ${command} "$@"\n`, 0o755);
    },
    script: (kind: "card" | "draft", script: Script) => desk.write(`${kind}.json`, JSON.stringify(script)),
    release: () => desk.write("release", ""),
    runs(kind?: "card" | "draft") {
      const file = join(root, "runs.jsonl");
      const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").slice(0, -1) : [];
      return lines.map((line) => JSON.parse(line)).filter((run) => !kind || run.kind === kind);
    },
  };
  desk.write("sources/hello.md", "Morning all. Short one today.\n");
  desk.install("model");
  desk.script("card", { stdout: "Brief and dry.\n" });
  desk.script("draft", { stdout: "Ships on Friday.\n" });
  return desk;
}

export function clientOf(url: string) {
  const send = (path: string, { headers, ...init }: RequestInit = {}) =>
    fetch(url + path, {
      ...init,
      headers: { authorization: `Bearer ${TOKEN}`, "content-type": "application/json", ...headers },
    });
  const call = async (path: string, init?: RequestInit) => {
    const response = await send(path, init);
    return { status: response.status, headers: response.headers, body: await response.json() };
  };
  return {
    send,
    call,
    draft: (body: unknown = { prompt: "Say when it ships" }, init?: RequestInit) =>
      call("/draft", { method: "POST", body: JSON.stringify(body), ...init }),
    rebuild: (init?: RequestInit) => call("/card", { method: "POST", ...init }),
    cardState: async () => (await call("/health")).body.card,
  };
}

/** A cold bridge on the desk. */
export async function openBridge(options: Partial<BridgeOptions> = {}, desk = makeDesk()) {
  const { sources, state, agentPath } = desk;
  const bridge = await startBridge({ sources, state, token: TOKEN, agentCommand: quote(agentPath), ...options });
  onTestFinished(() => bridge.close());
  return { ...desk, ...clientOf(bridge.url), bridge };
}

/** Asserts what every failure must have, and returns the body. */
export function expectProblem(answer, status: number, code: string) {
  expect(answer.body).toMatchObject({ status, code, detail: expect.stringMatching(/\w/) });
  expect(answer.body.next_step).toMatch(/\w/);
  expect(answer.status).toBe(status);
  expect(answer.headers.get("content-type")).toBe("application/problem+json");
  return answer.body;
}
