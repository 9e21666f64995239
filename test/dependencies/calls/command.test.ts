import { execFile, type StdioOptions, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readdirSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { makeTempFolder } from "../../../src/process/temp.js";
import { folderWith } from "../../support/folder.js";
import { missing, which } from "../../support/needs.js";
import { eventually, open, readLog } from "../support.js";
import { callConformance, setTrap } from "./conformance.js";

const ADD = 'echo "$1" >>"$0"; echo added';

describe("a program", () => {
  const file = join(makeTempFolder(), "items");
  callConformance({
    entry: { type: "command", run: "sh" },
    isAdd: ({ asked }) => asked.args[1] === ADD,
    asked: { kind: "command", name: "sh", args: ["-c", ADD, file, "a"] },
    errors: { error: /^1 sh: internal error\n$/, reset: /^SIGKILL $/ },
    async connect({ path }) {
      const run = (script: string, ...args: string[]) =>
        promisify(execFile)(String(path), ["-c", script, file, ...args]).catch(({ signal, code, stdout, stderr }) =>
          Promise.reject(new Error(`${signal ?? code} ${stdout}${stderr}`)),
        );
      return {
        add: (item) => run(ADD, item),
        items: async () => (await run('cat "$0"')).stdout.split("\n").slice(0, -1),
        clear: () => run(': >"$0"'),
        close: () => {},
      };
    },
  });
});

const MIB = 1024 * 1024;

function start(program: string, args: string[], stdio: StdioOptions = "pipe", detached = false) {
  const child = spawn(program, args, { stdio, detached });
  onTestFinished(() => void child.kill("SIGKILL"));
  const [out, errors]: Buffer[][] = [[], []];
  child.stdin?.on("error", () => {});
  child.stdout?.on("data", (chunk) => out.push(chunk));
  child.stderr?.on("data", (chunk) => errors.push(chunk));
  const stdout = () => Buffer.concat(out).toString("latin1");
  const done = once(child, "close").then(([code, signal]) => ({
    code,
    signal,
    stdout: stdout(),
    stderr: errors.join(""),
  }));
  return { child, stdout, done };
}

/** The processes whose command line names something in the folder. */
function processesIn(folder: string) {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(folder);
    } catch {
      return false;
    }
  });
}

describe.skipIf(missing("procfs")).each(["dash", "bash"].filter((name) => which(name)))("input under %s", (name) => {
  /** A stand-in for `sh`, whose own scripts are run by the shell under test. */
  async function standIn() {
    const instance = await open({ type: "command", run: "sh" });
    const path = String(instance.fields.path);
    const folder = dirname(dirname(path));
    const shell = name === "bash" ? `${which(name)} --posix` : which(name);
    for (const file of [path, join(folder, "runs/copier")])
      writeFileSync(file, readFileSync(file, "utf8").replace("#!/bin/sh", `#!${shell}`));
    const { calls } = readLog(instance);
    return {
      instance,
      path,
      calls,
      release: instance.calls.wantInput(),
      run: (script: string, stdio?: StdioOptions) => start(path, ["-c", script], stdio),
      /** `$0` is the stand-in. */
      fromShell: (script: string) => start("sh", ["-c", script, path]),
      async inputOf(index = 0) {
        await eventually(() => expect(calls[index]?.outcome).toBeDefined());
        const { input, isInputPartial } = calls[index].asked;
        return { input: input?.toString("latin1"), isInputPartial };
      },
      leavesNothing: () =>
        eventually(() => {
          expect(processesIn(folder)).toEqual([]);
          expect(readdirSync(join(folder, "runs")).filter((file) => /^\d+\.(?!way)/.test(file))).toEqual([]);
        }),
    };
  }

  it("is copied from a socket, and the program keeps its id, output and exit code", async () => {
    const { run, inputOf, leavesNothing } = await standIn();
    const { child, done } = run("echo $$; cat; echo oops >&2; exit 7");
    child.stdin.end("Subject: hi\n");
    expect(await done).toEqual({ code: 7, signal: null, stdout: `${child.pid}\nSubject: hi\n`, stderr: "oops\n" });
    expect(await inputOf()).toEqual({ input: "Subject: hi\n" });
    await leavesNothing();
  });

  it("is copied from a pipe, which the program may open late as /dev/stdin", async () => {
    const { fromShell, inputOf, leavesNothing } = await standIn();
    const { done } = fromShell(`printf mail | "$0" -c 'sleep 0.3; cat /dev/stdin'`);
    expect(await done).toMatchObject({ code: 0, stdout: "mail" });
    expect(await inputOf()).toEqual({ input: "mail" });
    await leavesNothing();
  });

  it("is left alone in a pipe that the caller reads too", async () => {
    const { fromShell, inputOf } = await standIn();
    const { done } = fromShell(`printf 'a\\nb\\nc\\n' | while read -r line; do "$0" -c "sleep 0.1; echo $line"; done`);
    expect(await done).toMatchObject({ code: 0, stdout: "a\nb\nc\n" });
    expect(await inputOf()).toEqual({ isInputPartial: true });
  });

  it("is copied from where a file stands, and stays a file", async () => {
    const { run, inputOf } = await standIn();
    const file = openSync(join(folderWith({ mail: "skip:body" }), "mail"), "r");
    onTestFinished(() => closeSync(file));
    readSync(file, Buffer.alloc(5));
    expect(await run("[ -f /dev/stdin ] && cat", [file, "pipe", "pipe"]).done).toMatchObject({ stdout: "body" });
    expect(await inputOf()).toEqual({ input: "body" });
  });

  it.each([
    [`"$0" -c '[ -c /dev/stdin ]' </dev/null`, {}],
    [`"$0" -c '! [ -e /dev/stdin ]' <&-`, {}],
    [`: | "$0" -c cat`, {}],
    [`"$0" -c '[ -c /dev/stdin ]' </dev/zero`, { isInputPartial: true }],
  ])("is unset for %s", async (script, expected) => {
    const { fromShell, inputOf } = await standIn();
    expect(await fromShell(script).done).toMatchObject({ code: 0, stderr: "" });
    expect(await inputOf()).toEqual(expected);
  });

  it.each([MIB, 3 * MIB])("reaches the program whole as %i random bytes, of which 1 MiB is kept", async (size) => {
    const { run, inputOf } = await standIn();
    const bytes = randomBytes(size);
    const { child, done } = run("cat");
    child.stdin.end(bytes);
    expect((await done).stdout === bytes.toString("latin1")).toBe(true);
    const { input, isInputPartial } = await inputOf();
    expect(input === bytes.toString("latin1", 0, MIB)).toBe(true);
    expect(isInputPartial).toBe(size > MIB || undefined);
  });

  it("passes line by line, and the outcome waits for its end", async () => {
    const { run, calls, inputOf } = await standIn();
    const { child, stdout } = run('while read -r line; do echo "got $line"; done; exec sleep 60');
    for (const line of ["a", "b"]) {
      child.stdin.write(`${line}\n`);
      await eventually(() => expect(stdout()).toContain(`got ${line}`));
    }
    await sleep(400);
    expect(calls).toMatchObject([{ asked: { kind: "command" } }]);
    expect(calls[0].outcome).toBeUndefined();
    child.stdin.end();
    expect(await inputOf()).toEqual({ input: "a\nb\n" });
    expect(child.exitCode).toBeNull();
  });

  it("is whole though the program never reads", async () => {
    const { fromShell, inputOf, leavesNothing } = await standIn();
    expect(await fromShell(`printf mail | "$0" -c 'exit 3'`).done).toMatchObject({ code: 3, stderr: "" });
    expect(await inputOf()).toEqual({ input: "mail" });
    await leavesNothing();
  });

  it("is partial, and holds nobody up, if the caller never closes its end", async () => {
    const { run, inputOf, leavesNothing } = await standIn();
    const writer = spawn("sh", ["-c", "echo one; exec sleep 600"], { stdio: ["ignore", "pipe", "ignore"] });
    onTestFinished(() => void writer.kill());
    const { done } = run("read -r line; echo $line", [writer.stdout, "pipe", "pipe"]);
    expect(await done).toMatchObject({ code: 0, stdout: "one\n" });
    expect(await inputOf()).toEqual({ input: "one\n", isInputPartial: true });
    await leavesNothing();
  });

  it("lets an endless writer find that the program has gone", async () => {
    const { fromShell, inputOf, leavesNothing } = await standIn();
    expect(await fromShell(`yes 2>/dev/null | "$0" -c 'head -n 1'`).done).toMatchObject({ code: 0, stdout: "y\n" });
    expect(await inputOf()).toMatchObject({ isInputPartial: true });
    await leavesNothing();
  });

  it("goes on to a child that outlives the program", async () => {
    const { fromShell, inputOf, leavesNothing } = await standIn();
    const { child, done } = fromShell(`cat | "$0" -c '{ cat <&3 & } 3<&0'`);
    expect(await inputOf()).toEqual({ isInputPartial: true });
    child.stdin.end("late");
    expect(await done).toMatchObject({ stdout: "late" });
    await leavesNothing();
  });

  it("leaves signals to the program, also those to its whole group", async () => {
    const { path, run, inputOf, leavesNothing } = await standIn();
    const killed = run("echo up; exec cat");
    await eventually(() => expect(killed.stdout()).toBe("up\n"));
    killed.child.kill("SIGINT");
    expect(await killed.done).toMatchObject({ signal: "SIGINT" });

    const { child, stdout, done } = start(path, ["-c", "trap '' TERM; echo up; cat"], "pipe", true);
    await eventually(() => expect(stdout()).toBe("up\n"));
    process.kill(-child.pid, "SIGTERM");
    child.stdin.end("after");
    expect(await done).toMatchObject({ code: 0, stdout: "up\nafter" });
    expect(await inputOf(1)).toEqual({ input: "after" });
    await leavesNothing();
  });

  it("is partial if the whole group is killed", async () => {
    const { path, inputOf, leavesNothing } = await standIn();
    const { child, stdout } = start(path, ["-c", "echo up; cat"], "pipe", true);
    await eventually(() => expect(stdout()).toBe("up\n"));
    process.kill(-child.pid, "SIGKILL");
    expect(await inputOf()).toEqual({ isInputPartial: true });
    await leavesNothing();
  });

  it("gives the program its caller's other descriptors, and no child", async () => {
    const { run } = await standIn();
    const script = 'read -r kids </proc/$$/task/$$/children; echo "[$kids]" >&3; [ -e /dev/fd/5 ] || echo closed >&4';
    const { child, done } = run(script, ["pipe", "pipe", "pipe", "pipe", "pipe"]);
    const heard = await Promise.all([3, 4].map((fd) => once(child.stdio[fd], "data")));
    expect(heard.map(String)).toEqual(["[]\n", "closed\n"]);
    expect(await done).toMatchObject({ code: 0 });
  });

  it("is each run's own when several run at once", async () => {
    const { path, calls, inputOf, leavesNothing } = await standIn();
    const runs = Array.from({ length: 12 }, (_, index) => start(path, ["-c", "cat", `mail ${index}`]));
    for (const [index, { child }] of runs.entries()) child.stdin.end(`mail ${index}`);
    for (const [index, { done }] of runs.entries()) expect((await done).stdout).toBe(`mail ${index}`);
    for (const index of runs.keys()) expect(await inputOf(index)).toEqual({ input: calls[index].asked.args[2] });
    await leavesNothing();
  });

  it.each([
    ["error", "error"],
    ["cut", "skipped"],
    ["lost", "unknown"],
    ["hang", "skipped"],
  ] as const)("comes with the outcome of a call that meets %s", async (way, kind) => {
    const { instance, run, calls, inputOf, leavesNothing } = await standIn();
    const trap = setTrap(instance, way, () => true);
    const { child, done } = run("cat");
    child.stdin.end("mail");
    expect(await inputOf()).toEqual({ input: "mail" });
    expect(calls[0].outcome).toMatchObject({ kind });
    trap.release();
    expect((await done).stdout).toBe("");
    await leavesNothing();
  });

  it("is copied only while somebody wants it", async () => {
    const { instance, run, release, inputOf } = await standIn();
    const other = instance.calls.wantInput();
    release();
    release();
    run("cat").child.stdin.end("wanted");
    expect(await inputOf(0)).toEqual({ input: "wanted" });
    other();
    const { child, done } = run("[ -S /dev/stdin ] && cat");
    expect(await inputOf(1)).toEqual({});
    child.stdin.end("unwanted");
    expect(await done).toMatchObject({ stdout: "unwanted" });
  });

  it("ends when the instance closes", async () => {
    const { instance, path, run, inputOf } = await standIn();
    const { stdout } = run("echo up; exec sleep 60");
    await eventually(() => expect(stdout()).toBe("up\n"));
    await instance.close();
    expect(await inputOf()).toEqual({ isInputPartial: true });
    await eventually(() => expect(processesIn(dirname(dirname(path)))).toEqual([]));
    expect(existsSync(path)).toBe(false);
  });

  it("leaves no process behind if the instance closes while the copier is slow to start", async () => {
    const { instance, path, run } = await standIn();
    const folder = dirname(dirname(path));
    const copier = join(folder, "runs/copier");
    const slowTee = join(folderWith({ tee: '#!/bin/sh\n: >"$0.began"\nexec sleep 60\n' }), "tee");
    const script = readFileSync(copier, "utf8");
    writeFileSync(copier, script.replace(/\S*\/tee\b\S*/, `'${slowTee}'`).replace("wait $tee", "sleep 0.5; $&"));
    run("exec sleep 60");
    await eventually(() => expect(existsSync(`${slowTee}.began`)).toBe(true));
    await sleep(100);
    await instance.close();
    await eventually(() => expect(processesIn(folder)).toEqual([]));
  });
});
