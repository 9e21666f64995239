/** What `record` did not record stays as it was written. */
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Recorded } from "../../src/model/drill.js";
import type { Json } from "../../src/util/json.js";
import { drillOf, readDrill, refusal, requestsIn, save } from "./support.js";

const GET = "- request: GET /";
const got = (json: Json): Recorded => ({ status: 200, json });
const ANCHORED = drillOf(`${GET}\n  recorded: { status: 200, json: &j { a: &a one } }`);

test.each([
  ["the body of a budget", "budgets:\n  - { name: b, request: POST /, json: *j, limit: 1s }\n"],
  ["the name of a scenario", "  - { name: *a, steps: [{ request: GET / }] }\n"],
  ["the body of a request", "      - { request: PUT /, json: *j }\n"],
  ["a request among several", "      - { succeed: 1, together: [{ request: PUT /, json: *j }, { request: PUT / }] }\n"],
])("a recording is not changed where an alias would change %s with it", (_, rest) => {
  expect(refusal(() => save(ANCHORED + rest, got({ a: "two" })))).toMatch(/^a.drill.yaml:\d: .*left alone.*anchor/);
});

test("a budget that merges a step gets advice on anchors, not on size", () => {
  const text = `${drillOf("- &s\n  request: GET /")}budgets:\n  - { <<: *s, name: b, limit: 1s }\n`;
  expect(refusal(() => save(text, got(1)))).toMatch(/left alone.*anchor[^`]*$/);
});

test("a recording that nests too deeply gets advice on size", () => {
  const deep = Array.from({ length: 98 }).reduce<Json>((inner) => [inner], 1);
  expect(refusal(() => save(drillOf(GET), got(deep)))).toMatch(/deeper than 100 levels.*ignore: \[body\]/);
});

const TOGETHER = "\n- together:\n    - request: PUT /\n    - request: PUT /\n  succeed: 1";
const NEW = "\n  recorded:\n    status: 200\n    json: { a: 2 }";
const TEXT = "\n  recorded:\n    status: 200\n    text: |\n      a";
const LINES = { status: 200, text: "a\n" };
const EXPECT = "\n  expect:\n    json:\n      a: 2\n\n      # b: 3";

test.each<[string, string, string, Recorded?]>([
  ["requests that are sent together", GET + TOGETHER, GET + NEW + TOGETHER],
  ["an anchor on the first key", "- &k request: GET /", `- &k request: GET /${NEW}`],
  ["a tag on a value that changes", `${GET}\n  recorded: { status: 200, json: { a: !!str 1 } }`, GET + NEW],
  ["a line of `expect` that is commented out", `${GET}${EXPECT}\n# next`, `${GET}${EXPECT}${TEXT}\n# next`, LINES],
  ["a line of spaces", `${GET}\n${" ".repeat(9)}\n${GET}`, `${GET}\n${" ".repeat(9)}${TEXT}\n${GET}`, LINES],
  ["a deep comment under the old recording", `${GET}${NEW}\n        # note`, `${GET}${TEXT}\n    # note`, LINES],
  [
    "comments on what is gone",
    `${GET}\n  recorded:\n    status: 200\n    json:\n      a: 2\n      # until May\n      b: 1 # see Ann\n      c: 1`,
    GET + NEW.replace("status", "# until May\n    # see Ann\n    status"),
  ],
])("a step is recorded beside %s", (_, before, after, recorded = got({ a: 2 })) => {
  expect(save(drillOf(before), recorded)?.toString()).toBe(drillOf(after));
});

test("a step that merges a list of others gets its own recording once their answers differ", () => {
  const steps = (status: number, own = "") =>
    drillOf(`- &get\n  request: GET /\n  recorded: { status: ${status} }\n- <<: [*get]${own}`);
  expect(save(steps(200), { status: 201 }, { status: 201 })?.toString()).toBe(steps(201));
  expect(save(steps(200), { status: 201 })?.toString()).toBe(steps(201, "\n  recorded:\n    status: 200"));
});

test.each([
  `${GET} #1\n  recorded: #2\n    #3\n    status: 200 #4\n    json: &j #5\n      #6\n      a: #7\n        - 1 #8\n        #9\n        - b: 1 #10\n        #11\n      b: | #12\n        x\n      c: [1, #13\n        2] #14\n      #15\n  #16\n${GET}\n  recorded:\n    status: 200\n    json:\n      #17\n      <<: *j #18\n      d: *j #19`,
  "- { request: GET /, #1\n    recorded: { #2\n      status: 200, #3\n      json: { a: [1, #4\n        2], #5\n        #6\n        b: 1 #7\n      } } } #8\n- { request: GET / }",
])("whatever is recorded, every comment is still there, once: %#", (steps) => {
  const before = drillOf(steps);
  const comments = (text: string) => text.match(/#\d+/g)?.sort();
  const { value } = fc.letrec<{ value: Json }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<Json>(1, "x\n", "a\nb", null),
      fc.array(tie("value"), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom("a", "b", "c", "d"), tie("value"), { noNullPrototype: true }),
    ),
  }));
  const keepsComments = (first: Json, second: Json) => {
    const after = save(before, got(first), got(second))?.toString() ?? before;
    expect(comments(after)).toEqual(comments(before));
    expect(requestsIn(readDrill(after)).map(({ recorded }) => recorded?.json)).toEqual([first, second]);
  };
  fc.assert(fc.property(value, value, keepsComments), { seed: 1, numRuns: 200 });
});
