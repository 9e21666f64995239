import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import type { Recorded } from "../../src/model/drill.js";
import { writeYaml } from "../../src/project/write-yaml.js";
import { YamlSource } from "../../src/project/yaml-source.js";
import type { Response } from "../../src/util/http.js";
import { equalJson, isNumber, type Json, leavesOf, mapLeaves, toNumber, withDoubles } from "../../src/util/json.js";
import { compare, json, raw, record, UUIDS } from "../match/support.js";
import { drillOf, readDrill, requestsIn, save } from "./support.js";

const RUNS = { seed: 1, numRuns: 150 };

/** What YAML, templates or the masking of noise might take for their own. */
const AWKWARD = [
  ...[
    " ",
    "\n",
    "\r\n",
    "\t",
    "\u0001",
    "\u0085",
    "\u00a0",
    "\u2028",
    "\uFEFF",
    "é",
    "😀",
    "'",
    '"',
    "\\",
    "#",
    " #",
    ": ",
    "- ",
  ],
  ...[
    ...":?-,[]{}&*!|>%@`~$./_+",
    "---",
    "...",
    "<<",
    "${{",
    "}}",
    "${{ any.string }}",
    "__proto__",
    "[object Object]",
  ],
  ...["null", "true", "no", "0", "7", "1e3", "0x1F", ".inf", "id", "ab", "Z", "2001-02-03", "03:04:05", UUIDS[0]],
];
const CLOCK = ["2030-01-02", "2030-01-02T03:04:05Z", "1893553445", " ms"];

const textOf = (pieces: string[]) => fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join(""));

function jsonOf(text: fc.Arbitrary<string>) {
  const long = fc.bigInt({ min: 10n ** 17n, max: 10n ** 30n }).map((digits) => toNumber(String(digits)));
  const scalar = fc.oneof(
    text,
    text,
    fc.constantFrom(null, true, false, 1e21, -1.5e-7),
    fc.integer({ min: -999, max: 999 }),
    long,
  );
  return fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      scalar,
      fc.array(tie("value"), { maxLength: 3 }),
      fc.array(fc.tuple(text, tie("value")), { maxLength: 3 }).map(Object.fromEntries),
    ),
  })).value;
}

const anyText = fc.oneof(textOf([...AWKWARD, ...CLOCK]), fc.string({ unit: "binary" }));
const anyResponse = fc.oneof(
  jsonOf(anyText).map(json),
  anyText.map((text) => ({ ...raw(""), body: { bytes: Buffer.from(text), text } })),
  fc.uint8Array().map((bytes) => raw(Buffer.from(bytes), [["content-type", "image/png"]])),
  fc
    .tuple(fc.constantFrom("location", "set-cookie", "allow", "content-type"), anyText)
    .map((header) => raw("", [header])),
);
const anyDrill = fc.constantFrom(...["- request: GET / # a\n# b", "- { request: GET / }"].map(drillOf));

function recordInto(drill: string, first: Response, second = first) {
  const old = requestsIn(readDrill(drill))[0]?.recorded;
  const { recorded, flaky } = record(first, second, { recorded: old });
  const text = flaky.length > 0 ? drill : (save(drill, recorded)?.toString() ?? drill);
  return { flaky, text, recorded: requestsIn(readDrill(text))[0]?.recorded as Recorded };
}

test("record then verify passes for any response, and recording it again changes no byte", () => {
  const property = fc.property(anyDrill, anyResponse, anyResponse, (drill, earlier, response) => {
    const { flaky, text, recorded } = recordInto(recordInto(drill, earlier).text, response);
    expect(flaky).toEqual([]);
    expect(compare({ recorded }, response)).toEqual({ differences: [], additions: [] });
    expect(recordInto(text, response).text).toBe(text);
  });
  fc.assert(property, RUNS);
});

test("noise inside a text is masked so that a third run passes, and the words round it stay pinned", () => {
  const three = <T>(noise: fc.Arbitrary<T>) => fc.uniqueArray(noise, { minLength: 3, maxLength: 3 });
  const bytes = fc.noBias(fc.uint8Array({ minLength: 16, maxLength: 16 })).map(Buffer.from);
  const noise = fc.oneof(
    three(fc.uuid()),
    three(fc.nat().map(String)),
    three(fc.nat(2e9).map((seconds) => new Date(seconds * 1000).toISOString())),
    ...(["hex", "base64url"] as const).map((encoding) => three(bytes.map((each) => each.toString(encoding)))),
  );
  const property = fc.property(anyDrill, noise, (drill, values) => {
    const answer = (run: number, word = "made") => json({ note: `${word} ${values[run]} today` });
    const { recorded } = recordInto(drill, answer(0), answer(1));
    expect(compare({ recorded }, answer(2)).differences).toEqual([]);
    expect(compare({ recorded }, answer(2, "lost")).differences).toHaveLength(1);
  });
  fc.assert(property, RUNS);
});

test("any change to a pinned value fails", () => {
  const steady = jsonOf(textOf(AWKWARD));
  const property = fc.property(
    anyDrill,
    steady,
    steady,
    fc.nat(),
    fc.boolean(),
    (drill, body, other, index, slight) => {
      const leaves = leavesOf(body);
      const target = leaves[index % leaves.length];
      const nudge = (leaf: Json) => (isNumber(leaf) ? toNumber(`${leaf}`.replace(/\d(?=e|$)/, "$&1")) : `${leaf} `);
      const changed = mapLeaves(body, (leaf, path) =>
        equalJson(path, target?.path) ? (slight ? nudge(leaf) : other) : leaf,
      );
      fc.pre(!equalJson(changed, body));
      const { recorded } = recordInto(drill, json(body));
      expect(compare({ recorded }, json(changed)).differences).not.toEqual([]);
    },
  );
  fc.assert(property, RUNS);
});

test("whatever is saved reads back the same, to our parser and to another", () => {
  const property = fc.property(jsonOf(anyText), fc.boolean(), (value, flow) => {
    const text = writeYaml({ value }, { flow });
    expect(equalJson({ value }, new YamlSource(Buffer.from(text), "a.yaml").value), text).toBe(true);
    expect(equalJson(withDoubles({ value }), parse(text)), text).toBe(true);
  });
  fc.assert(property, { ...RUNS, numRuns: 4 * RUNS.numRuns });
});
