import { chmodSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import type { Drill, Recorded } from "../../src/model/drill.js";
import { loadProject } from "../../src/project/load.js";
import { withRecordings } from "../../src/project/recordings.js";
import { createFile, replaceFile } from "../../src/project/save.js";
import { Sandbox } from "../support/cli.js";
import { drillOf, refusal, SERVICE, save } from "./support.js";

const GET = "- request: GET /";
const OK = { status: 200, json: { a: 1, b: "no" } };
const WRITTEN = '\n  recorded:\n    status: 200\n    json: { a: 1, b: "no" }';

test.each<[string, string, string, Recorded?]>([
  [
    "a block step",
    `# top\n${GET}   # beside\n\n# below\n- restart: true`,
    `# top\n${GET}   # beside${WRITTEN}\n\n# below\n- restart: true`,
  ],
  [
    "a step that ends in block text",
    `${GET}\n  body: |\n    a\n# below`,
    `${GET}\n  body: |\n    a${WRITTEN}\n# below`,
  ],
  [
    "a flow step",
    "- { request: GET /, } # beside",
    '- { request: GET /, recorded: { status: 200, json: { a: 1, b: "no" } }, } # beside',
  ],
  [
    "changed values, which alone are touched",
    `${GET}\n  recorded: {status: 500,   # was\n    json: {b: 'x', a: 1.0}}   # end`,
    `${GET}\n  recorded: {status: 200,   # was\n    json: {b: "no", a: 1.0}}   # end`,
  ],
  [
    "changed keys",
    `${GET}\n  recorded:   # head\n    # first\n    status: 200 # s\n    json:\n      # above\n      a: 1 # a\n      gone: 2 # last\n  # below\n  ignore: $.x`,
    `${GET}\n  recorded:   # head\n    # first\n    status: 200 # s\n    json:\n      # above\n      a: 1 # a\n      b: "no" # last\n  # below\n  ignore: $.x`,
  ],
  [
    "changed keys in a flow step",
    "- { recorded: { status: 200 }, request: GET / } # end",
    '- { recorded: { status: 200, json: { a: 1, b: "no" } }, request: GET / } # end',
  ],
  [
    "text in the place of a commented line",
    `${GET}\n  recorded: { status: 200 } # end`,
    `${GET}\n  recorded:\n    status: 200\n    text: |-\n      a\n\n      b\n  # end`,
    { status: 200, text: "a\n\nb" },
  ],
])("comments and layout survive in %s", (_, before, after, recorded = OK) => {
  expect(save(drillOf(before), recorded)?.toString()).toBe(drillOf(after));
  expect(save(drillOf(after), recorded)).toBeUndefined();
});

test("comments survive inside a flow step's recording when its keys change", () => {
  const before = drillOf(
    "- { request: GET /, recorded: { # one\n      status: 200, # two\n      json: { a: 1 } } } # three",
  );
  expect(save(before, OK)?.toString().match(/# \w+/g)).toEqual(["# one", "# two", "# three"]);
});

test.each<[string, (text: string) => Buffer]>([
  ["CRLF", (text) => Buffer.from(text.replaceAll("\n", "\r\n"))],
  ["a byte-order mark", (text) => Buffer.from(`\uFEFF${text}`)],
  ["UTF-16LE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["no last line break", (text) => Buffer.from(text.trimEnd())],
])("a file keeps %s", (_, encode) => {
  expect(save(encode(drillOf(GET)), OK)).toEqual(encode(drillOf(GET + WRITTEN)));
});

test("steps that share an anchor are recorded only if they agree", () => {
  const shared = drillOf("- &get\n  request: GET /\n- *get");
  expect(save(shared, OK, OK)?.toString()).toBe(drillOf(`- &get\n  request: GET /${WRITTEN}\n- *get`));
  expect(refusal(() => save(shared, OK, { status: 503 }))).toMatch(/^a.drill.yaml:4: .*left alone.*anchor/);
  const lost = drillOf(`${GET}\n  recorded: { status: &s 200 }\n${GET}\n  expect: { status: *s }`);
  expect(refusal(() => save(lost, OK))).toMatch(/left alone.*anchor/);
  expect(refusal(() => save(lost, { status: 503 }))).toMatch(/^a.drill.yaml:6: .*left alone/);
});

test("a file that was edited during the run is left alone", () => {
  const sandbox = new Sandbox({ "firedrill.yaml": SERVICE, "a.drill.yaml": drillOf(GET) });
  const project = loadProject({ cwd: sandbox.root });
  sandbox.edit("a.drill.yaml", "GET", "PUT");
  expect(() => withRecordings(project, project.drills[0] as Drill, new Map())).toThrow("changed while");
});

test("a file is replaced through its link, keeps its mode, and is never created over another", () => {
  const sandbox = new Sandbox({ real: "old" });
  chmodSync(sandbox.path("real"), 0o640);
  symlinkSync("real", sandbox.path("link"));
  replaceFile(sandbox.root, "link", Buffer.from("new"));
  expect(refusal(() => createFile(sandbox.root, "real", "other"))).toContain("real: The file already exists.");
  expect(sandbox.read("real")).toBe("new");
  expect(statSync(sandbox.path("real")).mode & 0o777).toBe(0o640);
  expect(lstatSync(sandbox.path("link")).isSymbolicLink()).toBe(true);
  expect(readdirSync(sandbox.root).sort()).toEqual(["link", "package.json", "real"]);
});
