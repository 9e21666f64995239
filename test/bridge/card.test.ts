import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { expectProblem, isAlive, openBridge, until } from "./support.js";

const cardFile = (state: string) =>
  join(
    state,
    readdirSync(state).find((name) => name.endsWith(".card")),
  );

describe("the card", () => {
  it("is compiled by the first draft, never by a probe, and survives a restart", async () => {
    const desk = await openBridge();
    for (const path of ["/health", "/health/live", "/health/ready", "/card"]) {
      expect((await desk.call(path)).status).toBe(200);
    }
    expect([desk.runs(), await desk.cardState()]).toEqual([[], "cold"]);
    expect(readdirSync(desk.state)).toEqual([expect.stringMatching(/\.port$/)]);

    await desk.draft();
    const again = await openBridge({}, desk);
    expect(await again.cardState()).toBe("warm");
    await again.draft();
    expect(desk.runs().map(({ kind }) => kind)).toEqual(["card", "draft", "draft"]);
    expect(desk.runs("card")[0].prompt).toContain("Morning all.");
    expect(desk.runs("draft")[1].prompt).toContain("Brief and dry.");
  });

  it("goes stale when a source is edited, added or removed, and for nothing else", async () => {
    const { write, sources, cardState, draft, runs } = await openBridge();
    await draft();
    for (const ignored of [".hidden.md", "photo.png", ".git/a.md", "~$lock.txt"]) write(`sources/${ignored}`, "x");
    expect(await cardState()).toBe("warm");
    const changes = [
      () => write("sources/hello.md", "Edited."),
      () => write("sources/hello.md", "Edited!"),
      () => utimesSync(join(sources, "hello.md"), 1000, 1000),
      () => write("sources/deep/NOTES.TXT", "Added."),
      () => rmSync(join(sources, "hello.md")),
    ];
    for (const change of changes) {
      change();
      expect(await cardState()).toBe("stale");
      await draft();
      expect(await cardState()).toBe("warm");
    }
    expect(runs("card")).toHaveLength(1 + changes.length);
  });

  it("is stale at once if a source changed during the compile", async () => {
    const { script, rebuild, runs, write, release, cardState } = await openBridge();
    script("card", { hold: true, after: "Terse." });
    const answer = rebuild();
    await until(() => runs().length);
    expect(await cardState()).toBe("compiling");
    write("sources/hello.md", "Edited meanwhile.");
    release();
    expect((await answer).body).toMatchObject({ state: "stale", card: "Terse." });
  });

  it("is compiled once for all who wait, even if the first of them leaves", async () => {
    const { script, send, runs, release } = await openBridge();
    script("card", { hold: true, after: "Terse." });
    const first = new AbortController();
    const wait = (path, signal?) =>
      send(path, { method: "POST", body: '{"prompt":"Hi"}', headers: { accept: "text/event-stream" }, signal });
    await wait("/draft", first.signal);
    const others = await Promise.all([wait("/draft"), wait("/draft"), wait("/card")]);
    first.abort();
    await until(() => runs().length);
    release();
    for (const response of others) expect(await response.text()).toContain("event: done");
    expect(runs("card")).toHaveLength(1);
  });

  it("stops compiling when everyone has left", async () => {
    const { script, rebuild, runs, cardState, draft } = await openBridge();
    script("card", { hold: true });
    const client = new AbortController();
    rebuild({ signal: client.signal }).catch(() => {});
    const { pid } = await until(() => runs()[0]);
    client.abort();
    await until(() => !isAlive(pid));
    expect(await cardState()).toBe("cold");
    script("card", { stdout: "Terse." });
    expect((await draft()).status).toBe(200);
  });

  it("is left whole by a compile that fails", async () => {
    const { script, rebuild, state, cardState } = await openBridge();
    await rebuild();
    const before = readFileSync(cardFile(state));
    script("card", { stdout: "Half a ca", exit: 1 });
    expectProblem(await rebuild(), 502, "agent_failed");
    script("card", { stdout: "I can't help with that." });
    expect(expectProblem(await rebuild(), 502, "card_compile_failed").raw_text).toBe("I can't help with that.");
    expect(readFileSync(cardFile(state))).toEqual(before);
    expect(await cardState()).toBe("warm");
  });

  it("is rebuilt when its file is corrupt", async () => {
    const { draft, state, runs, call, cardState } = await openBridge();
    await draft();
    const good = readFileSync(cardFile(state), "utf8");
    const damaged = ["", "null\n", good.slice(0, -3), good.replace('"version":1', '"version":2')];
    for (const text of damaged) {
      writeFileSync(cardFile(state), text);
      expect(await cardState()).toBe("cold");
    }
    writeFileSync(cardFile(state), good.replace("Brief", "Xrief"));
    expect((await draft()).status).toBe(200);
    expect(runs("card")).toHaveLength(2);
    expect((await call("/card")).body.card).toBe("Brief and dry.");
  });

  it("says so when it cannot be saved", async () => {
    const { state, rebuild } = await openBridge();
    rmSync(state, { recursive: true });
    writeFileSync(state, "a file in the way");
    expectProblem(await rebuild(), 503, "state_unwritable");
  });
});

describe("the sources", () => {
  const TEXT = "Café “olé” – it’s €5\nSecond line";
  const WINDOWS_1252 = Buffer.from("Caf\xe9 \x93ol\xe9\x94 \x96 it\x92s \x805\r\nSecond line", "latin1");

  it("are read as editors save them", async () => {
    const { write, rebuild, runs } = await openBridge();
    const forms = [
      `\uFEFF${TEXT.replace("\n", "\r\n")}`,
      TEXT.replace("\n", "\r").normalize("NFD"),
      Buffer.from(`\uFEFF${TEXT}`, "utf16le"),
      Buffer.from(`\uFEFF${TEXT}`, "utf16le").swap16(),
      Buffer.from(TEXT, "utf16le"),
      WINDOWS_1252,
      `${TEXT}\0`,
      Buffer.concat([Buffer.from(`${TEXT} `), Buffer.from([0xe9, 0x2e])]),
    ];
    for (const [index, form] of forms.entries()) write(`sources/form ${index}.txt`, form);
    write("sources/last.txt", Buffer.from("At the café", "latin1"));
    expect((await rebuild()).body.notes).toEqual([]);
    expect(runs()[0].prompt).toContain("At the café\n");
    for (const index of forms.keys()) expect(runs()[0].prompt).toContain(`File: form ${index}.txt\n\n${TEXT}`);
  });

  it("keep their accents after a long run of ASCII, and when only their start is read", async () => {
    const { write, rebuild, runs } = await openBridge();
    const image = (length: number) => `![](data:image/png;base64,${"A".repeat(length)})`;
    write("sources/late.md", `${image(1_000_000)} Déjà vu.`);
    write("sources/wide.md", Buffer.from(`Très long. ${image(3_000_000)}`, "utf16le"));
    expect((await rebuild()).body.notes).toEqual([{ path: "wide.md", note: expect.stringContaining("shortened") }]);
    expect(["Déjà vu.", "Très long."].filter((text) => !runs()[0].prompt.includes(text))).toEqual([]);
  });

  it("are each given a share, with a note for any that was not read whole", async () => {
    const { write, rebuild, runs, sources } = await openBridge();
    write("sources/long.md", "word ".repeat(200_000));
    write("sources/pasted.md", `![](data:image/png;base64,${"A".repeat(500_000)}) After the image.`);
    write("sources/empty.md", "\n");
    write("sources/rich.txt", "{\\rtf1 Hello}");
    write("sources/zipped.txt", gzipSync(Array.from({ length: 500 }, (_, index) => index ** 3).join()));
    write("sources/poster.md", `Before. ![](data:image/png;base64,${"A".repeat(5_000_000)}) Never read.`);
    symlinkSync(sources, join(sources, "loop"));
    symlinkSync("nowhere", join(sources, "dangling.md"));
    mkdirSync(join(sources, "folder.md"));
    const { body } = await rebuild();
    expect(body.sources).toBe(7);
    expect(body.notes).toEqual([
      { path: "empty.md", note: "skipped: empty" },
      { path: "rich.txt", note: "skipped: not plain text" },
      { path: "zipped.txt", note: "skipped: not plain text" },
      { path: "long.md", note: expect.stringContaining("shortened") },
      { path: "poster.md", note: expect.stringContaining("shortened") },
    ]);
    const { prompt } = runs()[0];
    expect(prompt.length).toBeLessThan(410_000);
    expect(["Morning all.", "After the image."].filter((text) => !prompt.includes(text))).toEqual([]);
  });

  it("fail readiness and drafts alike when there are none", async () => {
    const { sources, write, draft, call } = await openBridge();
    write("sources/hello.md", "");
    expect(expectProblem(await draft(), 503, "sources_missing").detail).toContain("hello.md was skipped: empty");
    expect((await call("/health/ready")).status).toBe(503);
    rmSync(sources, { recursive: true });
    expectProblem(await draft(), 503, "sources_missing");
    expect(await call("/health/ready")).toMatchObject({
      status: 503,
      body: { checks: { sources: { status: "fail" } } },
    });
    expect((await call("/health/live")).status).toBe(200);
  });
});
