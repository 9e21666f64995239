import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { drill, service } from "../fixtures/projects.js";
import { verdict } from "../support/cli.js";

const PASS = { exitCode: 0, rules: [] };
const FILE = "a.drill.yaml";

/** Counts the starts of the service, so that two fresh runs can differ on purpose. */
const COUNTING = `fs.appendFileSync("starts", "x"); const odd = fs.readFileSync("starts").length % 2 === 1;`;

describe.concurrent("record", () => {
  it("masks noise, puts known values back, keeps comments, and changes no byte the second time", async () => {
    const original = `version: 1\r\n# why this matters\r\nscenarios:\r\n  - name: one\r\n    steps:\r\n      - request: get /   # the home page\r\n        expect: { status: "200" }\r\n`;
    const project = service(
      `json({ id: crypto.randomUUID(), at: new Date().toISOString(), born: "2001-02-03T04:05:06Z", total: 12,
              self: "http://127.0.0.1:" + process.env.PORT + "/x", note: "took " + (Math.random() * 9).toFixed(3) + "ms" })`,
      { files: { "a.drill.yml": `\uFEFF${original}` } },
    );
    expect(await project.report(["record"])).toMatchObject({ exitCode: 0, written: ["a.drill.yml"] });
    const written = project.read("a.drill.yml");
    expect(written).toBe(
      `\uFEFF${original}${`        recorded:
          status: 200
          headers: { content-type: application/json }
          json:
            id: "\${{ any.uuid }}"
            at: "\${{ any.instant }}"
            born: "2001-02-03T04:05:06Z"
            total: 12
            self: "http://127.0.0.1:\${{ port }}/x"
            note: "took \${{ any.number }}ms"
`.replaceAll("\n", "\r\n")}`,
    );
    expect(await project.report(["record"])).toMatchObject({ exitCode: 0, written: [] });
    expect(readdirSync(project.root).sort()).toEqual(["a.drill.yml", "firedrill.yaml", "package.json", "server.js"]);

    const added = await project.edit("server.js", "total: 12", "total: 12, tax: 2").report(["verify"]);
    expect(added).toMatchObject({ exitCode: 0, notes: [{ message: expect.stringContaining("$.tax"), line: 6 }] });
    const retyped = await project.edit("server.js", "total: 12", 'total: "12"').report(["verify"]);
    expect(retyped.findings).toMatchObject([{ rule: "mismatch", diff: ["- $.total: 12", '+ $.total: "12"'] }]);
    expect(project.read("a.drill.yml")).toBe(written);
  });

  it.each([
    ["a status code", "json({}, odd ? 200 : 201)", "flaky"],
    ["a boolean", "json({ cached: odd })", "flaky"],
    ["a status word", 'json({ db: odd ? "up" : "down" })', "flaky"],
    ["an order", 'json(odd ? ["a", "b"] : ["b", "a"])', "flaky"],
    ["a broken expectation", 'json({}, 200, { "x-kind": "other" })', "mismatch"],
  ])("leaves the file alone over %s", async (_, handler, rule) => {
    const text = drill(rule === "flaky" ? "request: GET /" : "request: GET /, expect: { headers: { X-Kind: meant } }");
    const project = service(handler, { prelude: COUNTING, files: { [FILE]: text } });
    expect(verdict(await project.report(["record"]))).toEqual({ exitCode: 1, rules: [rule] });
    expect(project.read(FILE)).toBe(text);
  });

  it("pins no path of this machine, and notes a header that is new", async () => {
    const project = service('json({ file: process.cwd() + "/data.db" })', {
      files: { [FILE]: drill("request: GET /") },
    });
    await project.report(["record"]);
    expect(project.read(FILE)).toContain('"${{ any.string }}/data.db"');
    const report = await project
      .edit("server.js", '.db" })', '.db" }, 200, { "access-control-allow-origin": "*" })')
      .report(["verify"]);
    expect(report).toMatchObject({
      ok: true,
      notes: [{ message: expect.stringContaining("header access-control-allow-origin") }],
    });
  });

  it("frees only what `ignore` and `unordered` name, and only in their step", async () => {
    const project = service(`json({ flag: odd, tags: odd ? ["a", "b"] : ["b", "a"], flag_count: 1 })`, {
      prelude: COUNTING,
      files: { [FILE]: drill("request: GET /, ignore: [$.flag, $.nothing], unordered: $.tags") },
    });
    expect(verdict(await project.report(["record"]))).toEqual(PASS);
    const replay = await project.report(["verify"]);
    expect(replay).toMatchObject({
      exitCode: 0,
      notes: [{ message: expect.stringContaining("$.nothing matches nothing") }],
    });
    const { findings } = await project.edit("server.js", "flag_count: 1", "flag_count: 2").report(["verify"]);
    expect(findings).toMatchObject([{ diff: ["- $.flag_count: 1", "+ $.flag_count: 2"] }]);
  });

  it("lets no form of a secret into the drill or any report", async () => {
    const project = service(
      `const key = process.env.API_KEY; console.log("using " + key);
       json(zlib.gzipSync(JSON.stringify({ key, link: "/x?k=" + encodeURIComponent(key), basic: btoa("me:" + key) })), 200, { "content-encoding": "gzip" })`,
      { config: "secrets: [API_KEY]", files: { [FILE]: drill('request: "GET /?k=${{ env.API_KEY }}"') } },
    );
    const env = { API_KEY: "fake/pw+1-77" };
    expect(verdict(await project.report(["record"], env))).toEqual({ exitCode: 1, rules: ["secret-leak"] });
    expect(project.read(FILE)).toContain('key: "${{ env.API_KEY }}"');
    const formats = ["html", "junit", "sarif", "markdown", "json-file"];
    const { stdout } = await project.run(
      ["verify", "--github", ...formats.flatMap((format) => [`--${format}`, format])],
      env,
    );
    expect(stdout).toContain("using [redacted API_KEY]");
    for (const text of [stdout, ...[FILE, ...formats].map((file) => project.read(file))]) {
      for (const form of [env.API_KEY, "fake%2Fpw", btoa(`me:${env.API_KEY}`).slice(4)])
        expect(text).not.toContain(form);
    }
  });
});

it("passes on a later day with today's date in the answer, keeps a fixed one, and says what it cannot tell", async () => {
  const project = service(
    `const day = (n) => new Date(Date.now() + (n + Number(process.env.DAYS_LATER ?? 0)) * 864e5);
     if (request.url === "/due") return json({ due: day(30).toISOString().slice(0, 10) });
     const stamp = day(0).toISOString().slice(0, 10).replaceAll("-", "");
     json({ on: day(0).toDateString(), link: "/f?c=K%2F" + stamp + "%2Fs3", founded: "3/4/2001" })`,
    { files: { [FILE]: drill("request: GET /"), "due.drill.yaml": drill("request: GET /due") } },
  );
  const { notes } = await project.report(["record"]);
  expect(notes).toMatchObject([{ file: "due.drill.yaml", line: 5, message: expect.stringContaining("may move") }]);
  const later = () => project.report(["verify", FILE], { DAYS_LATER: "40" });
  expect(verdict(await later())).toEqual(PASS);
  project.edit("server.js", "3/4/2001", "3/5/2001");
  expect(verdict(await later())).toEqual({ exitCode: 1, rules: ["mismatch"] });
});

it("says so when today's date is in a body that is pinned by its hash", async () => {
  const project = service(
    `const day = request.url === "/today" ? new Date().toISOString().slice(0, 10) : "2001-02-03";
     response.end("1,paid\\n".repeat(50_000) + "exported " + day)`,
    { files: { [FILE]: drill("request: GET /today", "request: GET /fixed") } },
  );
  const { notes } = await project.report(["record"]);
  expect(notes).toMatchObject([{ line: 5, message: expect.stringContaining("`ignore: [body]`") }]);
});

it("says so when a replay fails as another time zone would make it", async () => {
  const project = service("json({ since: new Date(2020, 0, 1) })", { files: { [FILE]: drill("request: GET /") } });
  await project.report(["record"], { TZ: "UTC" });
  const { findings } = await project.report(["verify"], { TZ: "Asia/Tokyo" });
  expect(findings).toMatchObject([{ rule: "mismatch", detail: [expect.stringContaining("set TZ")] }]);
});
