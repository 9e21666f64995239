import { chmodSync, chownSync, lstatSync, readdirSync, statSync, symlinkSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Drill, Recorded } from "../../src/model/drill.js";
import { loadProject } from "../../src/project/load.js";
import { withRecordings } from "../../src/project/recordings.js";
import { createFile, replaceFile } from "../../src/project/save.js";
import type { Json } from "../../src/util/json.js";
import { Sandbox } from "../support/cli.js";
import { drillOf, readDrill, refusal, requestsIn, SERVICE, save } from "./support.js";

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
  expect(save(lost, OK)?.toString()).toContain("status: &s 200\n");
  expect(refusal(() => save(lost, { status: 503 }))).toMatch(/^a.drill.yaml:6: .*left alone/);
});

const withOld = (...recordings: string[]) => drillOf(recordings.map((one) => `${GET}\n  recorded:${one}`).join("\n"));
const got = (json: Recorded["json"]): Recorded => ({ status: 200, json });
const block = (json: string) => `\n    status: 200\n    json:${json}`;

test.each<[string, string[], Recorded[], string[]]>([
  [
    "a sibling is added",
    [block("\n      a: &a { x: 1 }"), block(" { a: *a }")],
    [got({ a: { x: 1 }, b: 2 })],
    [block("\n      a: &a { x: 1 }\n      b: 2"), block(" { a: *a }")],
  ],
  [
    "both steps gain a field",
    [block(" { a: &a one }"), block(" { a: *a }")],
    [got({ a: "one", b: 1 }), got({ a: "one", b: 2 })],
    [block(" { a: &a one, b: 1 }"), block(" { a: *a, b: 2 }")],
  ],
  [
    "the anchor changes for both",
    [block(" &j { a: 1 }"), block(" *j")],
    [got({ a: 1, b: 2 }), got({ a: 1, b: 2 })],
    [block(" &j { a: 1, b: 2 }"), block(" *j")],
  ],
  [
    "the anchor changes for itself alone",
    [block(" &j { a: 1 }"), block(" *j")],
    [got({ a: 2 })],
    [block(" &j { a: 2 }"), block(" { a: 1 }")],
  ],
  [
    "the anchor's key goes",
    [block(" { a: &a 1 }"), block(" [ *a ]")],
    [got({ b: 1 })],
    [block(" { b: 1 }"), block(" [ 1 ]")],
  ],
  [
    "the whole recording is shared",
    [` &all # shared${block(" { a: 1 }")}`, " *all"],
    [got({ b: 1 }), got({ b: 1 })],
    [` &all # shared${block(" { b: 1 }")}`, " *all"],
  ],
  [
    "the whole recording is shared no more",
    [` &all${block(" { a: 1 }")}`, " *all"],
    [got({ a: 1 }), got({ a: 2 })],
    [` &all${block(" { a: 1 }")}`, block(" { a: 2 }")],
  ],
  [
    "a merge changes with its anchor",
    [block(" &j { a: 1 }"), block(" { <<: *j, b: 1 }")],
    [got({ a: 2 }), got({ a: 2, b: 3 })],
    [block(" &j { a: 2 }"), block(" { <<: *j, b: 3 }")],
  ],
  [
    "a merge is overridden",
    [block(" &j { a: 1, b: 1 }"), block(" { <<: *j }")],
    [got({ a: 2, b: 1 })],
    [block(" &j { a: 2, b: 1 }"), block(" { <<: *j, a: 1 }")],
  ],
  [
    "a merge would give too much",
    [block(" &j { a: 1 }"), block(" { <<: *j, b: 1 }")],
    [got({ a: 1, c: 1 })],
    [block(" &j { a: 1, c: 1 }"), block(" { a: 1, b: 1 }")],
  ],
  [
    "an alias comes to stand before its anchor",
    [block(" { a: &a 1, b: *a }")],
    [got({ b: 1, a: 1, c: 1 })],
    [block(" { b: 1, a: &a 1, c: 1 }")],
  ],
])("anchors and aliases stay where they can when %s", (_, before, recordings, after) => {
  expect(save(withOld(...before), ...recordings)?.toString()).toBe(withOld(...after));
});

test("a step that merges another keeps that one's recording until their answers differ", () => {
  const steps = (status: number, own = "") =>
    drillOf(`- &get\n  request: GET /\n  recorded: { status: ${status} }\n- <<: *get${own}`);
  expect(save(steps(200), { status: 201 }, { status: 201 })?.toString()).toBe(steps(201));
  expect(save(steps(200), { status: 201 })?.toString()).toBe(steps(201, "\n  recorded:\n    status: 200"));
});

test("whatever two steps that share anchors are given, the file reads back", () => {
  const before = withOld(block(" &j { a: &a [&n 1, *n], b: { c: *a } }"), block(" { <<: *j, d: [*a, *j] }"));
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<Json>(1, 2, [1, 1], { c: [1, 1] }, "a\nb", null),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b", "c", "d", "<<"), tie("value"), { noNullPrototype: true }),
    ),
  }));
  const readsBack = (first: Json, second: Json, isSame: boolean) => {
    const recordings = [got(first), got(isSame ? first : second)];
    const steps = requestsIn(readDrill(save(before, ...recordings) ?? before));
    expect(steps.map(({ recorded }) => recorded)).toEqual(recordings);
  };
  fc.assert(fc.property(value, value, fc.boolean(), readsBack), { seed: 1, numRuns: 200 });
});

test("each line keeps its own end", () => {
  const mixed = (text: string) => text.replace("scenarios:\n", "scenarios:\r\n");
  expect(save(mixed(drillOf(GET)), OK)?.toString()).toBe(mixed(drillOf(GET + WRITTEN)));
});

test("recordings past the limit of a file name the limit and the largest", () => {
  const recordings = Array.from({ length: 20 }, (_, i) => ({
    status: 200,
    text: "x".repeat(i === 3 ? 250_000 : 230_000),
  }));
  const said = refusal(() => save(drillOf(recordings.map(() => GET).join("\n")), ...recordings));
  expect(said).toMatch(/^a.drill.yaml:7: .* 4.4 MiB, over the limit of 4 MiB.* Split the file/);
  expect(said).not.toContain("anchor");
});

test("a file keeps its owner and group", () => {
  const sandbox = new Sandbox({ file: "old" });
  const { uid, gid } = statSync(sandbox.path("file"));
  // Anyone but root can give a file only to another of their own groups.
  const owner =
    uid === 0 ? { uid: 1234, gid: 2345 } : { uid, gid: process.getgroups?.().find((one) => one !== gid) ?? gid };
  chownSync(sandbox.path("file"), owner.uid, owner.gid);
  replaceFile(sandbox.root, "file", Buffer.from("new"));
  expect(statSync(sandbox.path("file"))).toMatchObject(owner);
  expect(sandbox.read("file")).toBe("new");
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
