/** From the rehearsal of a deploy to findings. */
import { describe, expect, test } from "vitest";
import { adviceOn } from "../../../src/rules/migration-advice.js";
import { TASK_AT, trace } from "../../rules/support.js";
import { answer, exchange, request, times } from "../support.js";
import { refusal, trouble } from "../upgrade/support.js";
import { found, noted, staked } from "./support.js";

const NOTHING = { hazards: [], blocks: [], drift: [], unapplied: [], troubles: [], gaps: [], doubts: [] };
const rehearsed = (more = {}) => ({
  kind: "upgrade",
  task: { id: "upgrade", at: TASK_AT },
  ...trace(),
  ...NOTHING,
  places: { "ALTER a": { file: "1.sql", line: 2 } },
  ...more,
});
const block = (kind?: string, more = {}) => ({
  dependency: "db",
  table: "a",
  lock: "SHARE",
  sql: "ALTER a",
  work: kind && { kind, table: "a" },
  ...more,
});
const hazard = (kind: string, more = {}) => ({
  kind,
  dependency: "db",
  table: "a",
  column: "n",
  sql: "ALTER a",
  ...more,
});
const failure = { message: "It exited with code 1.", log: times(9, String), isOnRows: true };
const column = (name: string, definition: string) => ({ kind: "column", name, definition });

test.each([
  ["nothing", {}, []],
  [
    "a failure, which stands for its hazards",
    { failure, hazards: [hazard("null")] },
    ["error migration-fails: It exited with code 1."],
  ],
  [
    "a statement that is refused",
    { failure: { ...failure, refusal: refusal("row 1234 of 12 is null") } },
    ["error migration-fails: row * of 12 is null"],
  ],
  [
    "each hazard",
    { hazards: [hazard("duplicate"), hazard("emptied", { column: undefined })] },
    ["error migration-fails: db.a.n", "error migration-fails: db.a"],
  ],
  [
    "a null, which stands for its scan",
    { hazards: [hazard("null"), hazard("loss", { column: "m" })], blocks: [block("scans")] },
    ["error migration-fails: db.a.n", "error migration-fails: db.a.m"],
  ],
  [
    "a null and another statement's scan",
    { hazards: [hazard("null")], blocks: [block("scans", { sql: "ALTER b" })] },
    ["error migration-fails: db.a.n", "error migration-blocks: db.a"],
  ],
  [
    "a loss and its scan",
    { hazards: [hazard("loss")], blocks: [block("scans")] },
    ["error migration-fails: db.a.n", "error migration-blocks: db.a"],
  ],
  [
    "a brief lock before slow work",
    { blocks: [block(), block("scans"), block("indexes")] },
    ["warning migration-blocks: db.a", "error migration-blocks: db.a"],
  ],
  [
    "a lock on one table while another is scanned",
    { blocks: [block("scans", { table: "b" })] },
    ["error migration-blocks: db.a"],
  ],
  ["a file that is never applied", { unapplied: ["sql/2.sql"] }, ["error migration-drift: sql is not applied"]],
])("a rehearsal shows %s", (_, more, expected) => {
  expect(staked(rehearsed(more))).toEqual(expected);
});

test("a failure is placed at its statement, and an edited migration is blamed only if no row is", () => {
  const failing = (isOnRows: boolean, more = {}) =>
    found(rehearsed({ failure: { ...failure, isOnRows, ...more }, editedMigration: "0.sql" }))[0];
  const refused = failing(true, { refusal: refusal("no", { call: "ALTER a" }) });
  expect(refused).toMatchObject({
    file: "1.sql",
    line: 2,
    dependency: "db",
    detail: ["ALTER a", "db: no (42703)", failure.message, ...failure.log.slice(1)],
  });
  expect(refused.next).not.toContain("0.sql");
  expect(failing(false)).toMatchObject({
    ...TASK_AT,
    next: expect.stringContaining("Leave 0.sql"),
    detail: failure.log.slice(1),
  });
});

test("a table's finding is led by its rewrite, and lists the rest", () => {
  const rewrite = block("rewrites", { sql: " ALTER\n  b", lock: "ACCESS EXCLUSIVE", lockedBy: "LOCK a" });
  expect(found(rehearsed({ blocks: [block("scans"), rewrite] }))).toMatchObject([
    {
      message:
        "The migration rewrites a under the lock ACCESS EXCLUSIVE, which stops every read and write of a until that is done.",
      detail: ["ALTER b", "The lock is held since: LOCK a", "It also scans it under SHARE: ALTER a"],
      next: expect.stringMatching(/no default or a constant one.*NOT VALID/),
    },
  ]);
  expect(found(rehearsed({ blocks: [block()] }))).toMatchObject([
    { message: expect.stringMatching(/it stops every write of a\.$/), detail: ["ALTER a"], file: "1.sql" },
  ]);
});

test("drift is one finding for each database", () => {
  const drift = [
    { dependency: "db", fresh: column("a", "int"), migrated: column("a", "text") },
    { dependency: "db", migrated: column("b", "int") },
    { dependency: "other", fresh: column("c", "int") },
  ];
  expect(found(rehearsed({ drift, editedMigration: "0.sql" }))).toMatchObject([
    {
      rule: "migration-drift",
      file: "0.sql",
      atStake: ["column a", "column b"],
      message: expect.stringMatching(/in column a and 1 more part\.$/),
      diff: ["- column a int", "+ column a text", "+ column b int"],
    },
    { dependency: "other", message: expect.stringMatching(/in column c\.$/) },
  ]);
});

test("what could not be checked is noted", () => {
  expect(noted(rehearsed({ gaps: ["A."], doubts: ["B."] }))).toEqual(["A.", "B."]);
});

test.each([
  ["ALTER a", undefined, "SET lock_timeout"],
  ["VACUUM FULL a", "rewrites", "pg_repack"],
  ["REINDEX a", "indexes", "REINDEX … CONCURRENTLY"],
  ["REFRESH MATERIALIZED VIEW a", "rewrites", "VIEW CONCURRENTLY"],
  ["CREATE INDEX b ON a", "indexes", "Use `CREATE INDEX CONCURRENTLY`"],
  ["CREATE  UNIQUE  INDEX b ON a", "indexes", "Use `CREATE INDEX CONCURRENTLY`"],
  ["ALTER TABLE a ALTER age TYPE int", "rewrites", "Add a column of the new type"],
  ["ALTER TABLE a ALTER  COLUMN  age  SET  DATA  TYPE int", "rewrites", "Add a column of the new type"],
  ["ALTER TABLE a ALTER b SET  NOT  NULL", "scans", "CHECK (column IS NOT NULL)"],
  ["ALTER TABLE a ADD UNIQUE (cluster, reindex, refresh)", "indexes", "USING INDEX"],
  ["ALTER TABLE a ADD CHECK (b)", "scans", "Add the constraint `NOT VALID`"],
  ["ALTER TABLE a VALIDATE  CONSTRAINT b", "scans", "Commit the statement that takes the lock"],
  ["UPDATE a SET b = 'alter'", "scans", "Commit the statement that takes the lock"],
  ["TRUNCATE a", "rewrites", "build a new table"],
])("the advice on %s, which %s", (sql, kind, words) => {
  expect(adviceOn(block(kind, { sql }))).toContain(words);
});

describe("old-code-breaks", () => {
  const at = (line: string, more = {}) =>
    trouble({ request: { step: request(line), exchange: exchange(line, answer(500)) }, ...more });
  const STATUS = { where: "status", wanted: "200", got: "500" };
  const FIELD = { where: "$.a", wanted: "1", got: "2" };
  const breaks = (...troubles: unknown[]) => found(rehearsed({ troubles }));

  test.each([
    [
      at("GET /a", { differences: [FIELD, STATUS] }),
      "answers GET /a with 500, not 200.",
      ["$.a is 2, not 1", "status is 500, not 200"],
      "GET /a",
    ],
    [at("GET /a", { differences: [FIELD] }), "answers GET /a differently in $.a.", ["$.a is 2, not 1"], "GET /a"],
    [
      at("GET /a", { effects: [{ dependency: "db", place: "a", kind: "added", wanted: "{}" }] }),
      "has other effects for GET /a: db.a added.",
      ["db.a added is missing"],
      "GET /a",
    ],
    [
      at("GET /a", { scans: ["b", "a"] }),
      "has lost its index on b and a for GET /a.",
      ["a scan of a", "a scan of b"],
      "GET /a",
    ],
    [
      at("GET /a", { refusals: [refusal("no")] }),
      "meets an error of the database's during GET /a, which its answer does not show. db: no.",
      ["no"],
      undefined,
    ],
    [trouble({ mishap: "It exited." }), "fails. It exited.", ["It exited."], undefined],
  ])("tells what went wrong: %#", (one, words, atStake, route) => {
    const [finding] = breaks(one);
    expect(finding).toMatchObject({
      rule: "old-code-breaks",
      severity: "error",
      atStake,
      message: `On the branch's schema, the base's code ${words}`,
    });
    expect(finding.route).toBe(route);
  });

  test("one error is one finding, led by a request that shows it, and any other symptom is one for each route", () => {
    const refusals = [refusal()];
    const silent = [..."abcdef"].map((name) => at(`GET /${name}`, { refusals }));
    const [error, ...rest] = breaks(
      ...silent,
      at("GET /z", { refusals, differences: [STATUS] }),
      at("GET /a", { scans: ["a"] }),
      at("GET /b", { scans: ["a"] }),
    );
    expect([error.message.includes("GET /z with 500"), error.detail.at(-1)]).toEqual([
      true,
      "Likewise: GET /a, GET /b, GET /c, GET /d, GET /e, …",
    ]);
    expect(rest.map(({ route, detail }) => [route, detail.length])).toEqual([
      ["GET /a", 1],
      ["GET /b", 1],
    ]);
  });

  test.each([
    [{ refusals: [refusal("no", { code: "23502" })] }, "Keep a default"],
    [{ differences: [FIELD] }, "firedrill accept"],
    [{ differences: [FIELD, STATUS] }, undefined],
    [{ differences: [FIELD], refusals: [refusal()] }, undefined],
    [{ scans: ["a"] }, undefined],
  ])("offers to accept only other data: %#", (more, words) => {
    expect(/Keep a default|firedrill accept/.exec(breaks(at("GET /a", more))[0].next)?.[0]).toBe(words);
  });

  test("a start that is refused is the lesser case", () => {
    expect(staked(rehearsed({ refusedStart: trouble({ mishap: "It exited." }) }))).toEqual([
      "warning old-code-breaks: its start",
    ]);
  });
});

test.each([
  ["null", "fails on any row"],
  ["duplicate", "fails on any two rows"],
  ["emptied", "is emptied"],
  ["loss", "is dropped and made again"],
])("a hazard of the kind %s is told with its statement", (kind, words) => {
  expect(found(rehearsed({ hazards: [hazard(kind)] }))).toMatchObject([
    { message: expect.stringContaining(words), detail: ["ALTER a"], file: "1.sql" },
  ]);
});

test("a file that is never applied is where its finding is", () => {
  expect(found(rehearsed({ unapplied: ["sql/2.sql"] }))).toMatchObject([{ file: "sql/2.sql" }]);
});
