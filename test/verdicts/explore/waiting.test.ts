/** Which jobs a request has left in a queue. */
import { describe, expect, test } from "vitest";
import { describeWaiting } from "../../../src/explore/jobs/describe.js";
import { Queues } from "../../../src/explore/jobs/queues.js";
import { strayJobs, waitingJobs } from "../../../src/explore/jobs/waiting.js";
import { added, changed, fromNow, MINUTE, NOW, removed } from "../support.js";

function queues(): Queues {
  const known = new Queues();
  known.tables.add("jobs");
  known.keys.add("shop:work").add("queue:default");
  known.prefixes.add("app:mail:").add("app:pdf:");
  return known;
}

const DUE = { dueInMs: 0, isTaken: false };
const TAKEN = { dueInMs: 0, isTaken: true };
const LATER = { dueInMs: MINUTE, isTaken: false };
const soon = fromNow(MINUTE);

describe("in a table", () => {
  const job = (row: object) => added("jobs", row);

  test.each([
    [
      "is pending",
      job({ status: "pending", run_at: fromNow(-MINUTE) }),
      { ...DUE, place: "db.jobs", hasNoLease: false },
    ],
    ["has no due time and no lease yet", job({ state: "running", locked_by: null }), { hasNoLease: true }],
    ["has a kind", job({ filename: "a", name_of: "b", queue: "mail", jobState: "RETRY" }), { place: "db.jobs (mail)" }],
    ["has no state and no end", job({ state: 1, done: false, sent_at: null, undone: true, sent_to: "a" }), DUE],
    ["is put off", job({ run_at: soon, retry_after: "never", due_at: 5 }), LATER],
    ...["runAt", "scheduled_for", "locked_until", "leased_until", "not_before", "notbefore", "vt"].map((name) => [
      `is put off by ${name}`,
      job({ [name]: soon }),
      LATER,
    ]),
    ["has times that put nothing off", job({ expires_at: soon, run_at_most: soon, govt: soon, vt_a: soon }), DUE],
    ["is to be tried again", changed("jobs", { state: "running" }, { state: "retrying" }), DUE],
    ["has attempts left", job({ attempts: 2, max_attempts: 3 }), DUE],
    ["is taken under a lease", job({ state: "running", locked_until: soon }), { ...TAKEN, hasNoLease: false }],
    ["is taken with none", job({ state: "in_progress" }), { ...TAKEN, hasNoLease: true }],
    ["is taken in a library's table", added("pgboss.job", { state: "active" }), { ...TAKEN, hasNoLease: false }],
    ["is in its last attempt", job({ state: "running", attempts: 3, max_attempts: 3 }), TAKEN],
    ["is locked for its last", job({ attempts: 3, max_attempts: 3, locked_at: fromNow(0) }), TAKEN],
  ])("a job waits that %s", (_, row, expected) => {
    expect(waitingJobs([row], queues(), NOW)).toMatchObject([expected]);
  });

  test.each([
    ...["done", "renew", "newest", "inactive", "locked_out"].map((state) => [`is ${state}`, job({ state })]),
    ...["processed_at", "isDone", "is_done", "sentOn"].map((name) => [
      `has ${name}`,
      job({ [name]: true, failed: false }),
    ]),
    ["is done, whatever else is pending", job({ mail_state: "new", state_of_mail: "new", job_status: "done" })],
    ["has used up its attempts", job({ attempts: 3, max_attempts: 3 })],
    ["is gone", removed("jobs", { state: "pending" })],
    ["was there before", changed("jobs", { note: "a" }, { note: "b", state: "pending" })],
    ["is in another table", added("old_jobs", { state: "pending" })],
    ["is a library's other row", added("pgboss.job_log", { state: "created" })],
  ])("none does that %s", (_, row) => {
    expect(waitingJobs([row], queues(), NOW)).toEqual([]);
  });
});

describe("in Redis", () => {
  const member = (key: string, more = {}, make = added) => make("cache/key", { key, member: "1", ...more });

  test.each([
    ["shop:work", {}, DUE],
    ["shop:retry", { score: (NOW + MINUTE) / 1000 }, LATER],
    ["shop:processing", { score: NOW + MINUTE }, TAKEN],
    ["schedule", { score: NOW + MINUTE }, LATER],
    ["app:mail:delayed", { score: (NOW + MINUTE) * 4096 }, LATER],
    ["app:mail:prioritized", { score: NOW + MINUTE }, DUE],
    ["app:pdf:waiting", {}, DUE],
    ["rq:wip:default", {}, TAKEN],
    ["rq:scheduled:default", {}, DUE],
  ])("a job waits in %s", (key, more, expected) => {
    expect(waitingJobs([member(key, more)], queues(), NOW)).toEqual([{ place: `cache.${key}`, ...expected }]);
  });

  test("a stream's entry that is not acknowledged is taken", () => {
    expect(
      waitingJobs([added("cache/shop:work pending", { key: "shop:work", member: "1" })], queues(), NOW),
    ).toMatchObject([TAKEN]);
  });

  test.each([
    ["is done", [member("app:mail:completed")]],
    [
      "is in a key that only looks like a queue's",
      ["app:mail:await", "app:mail:waits", "app:mail:inactive", "app:mail:active:a"].map((key) => member(key)),
    ],
    ["is another's", [member("other:wait")]],
    ["is no member", [added("cache/key", { key: "shop:work", value: 1 })]],
    ["repeats", [member("shop:work", { member: "repeat:a" })]],
    ["takes another's place", [member("shop:work"), member("shop:work", {}, removed)]],
  ])("none does that %s", (_, rows) => {
    expect(waitingJobs(rows, queues(), NOW)).toEqual([]);
  });

  test("neither a run that repeats nor another key's loss makes up for a job", () => {
    const gone = [member("shop:work", { member: "repeat:a" }, removed), member("shop:retry", {}, removed)];
    expect(waitingJobs([member("shop:work", { member: "a repeat:" }), ...gone], queues(), NOW)).toHaveLength(1);
  });

  test.each([
    ["bull:sms:wait", true],
    ["own:sms:wait", true],
    ["queue:sms", true],
    ["app:queues:sms", true],
    ["celery", true],
    ["queue:default", false],
    ["other:wait", false],
    ["shop:queue:sms", false],
    ["queue:sms:notify", false],
    ["bull:sms:completed", false],
    ["celery-task-meta", false],
  ])("whether a job in %s is one that no worker here takes", (key, isStray) => {
    const rows = [member(key), added("cache/key", { key: "own:sms:id" }), added("cache/key", { key: "queue:a" })];
    const polled = new Queues();
    polled.keys.add(key === "queue:default" ? key : "shop:work");
    expect(strayJobs(rows, polled, NOW)).toEqual(isStray ? [{ ...DUE, place: `cache.${key}`, isStray }] : []);
  });
});

test.each([
  [{ ...DUE, isStray: true }, "from which no worker here takes jobs"],
  [LATER, "is put off in q"],
  [TAKEN, "was still marked as taken in q"],
  [DUE, "was still waiting in q"],
])("the reason for %j says what became of the job", (job, words) => {
  expect(describeWaiting({ place: "q", ...job })).toContain(words);
});
