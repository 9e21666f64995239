export type RuleLevel = "error" | "warning" | "off";

export interface RuleInfo {
  level: RuleLevel;
  /** When it fires. */
  when: string;
  /** Why that matters. */
  why: string;
  /** The usual fix. */
  fix: string;
}

/** Every rule, in the words that findings, reports, the MCP server and the manual share. */
export const RULES = {
  mismatch: {
    level: "error",
    when: "A response differs from the step's `expect` or `recorded`.",
    why: "Callers depend on what was pinned.",
    fix: "Fix the service. If the change is meant, run `firedrill record` and have the new recording reviewed.",
  },
  "effects-changed": {
    level: "error",
    when: "A request writes other rows, or makes other calls, than those in its recording.",
    why: "The answer can stay the same while a write is lost, or a card is charged twice.",
    fix: "Fix the service. If the change is meant, run `firedrill record` and have the new recording reviewed.",
  },
  "lost-write": {
    level: "error",
    when: "One call inside a request fails, and the caller is told of success although some of the request's usual effects are missing.",
    why: "Nobody tries again, and nobody learns that the data is gone.",
    fix: "Wait for the write and its `COMMIT` before answering, and let its error fail the request. List a write that is meant to be best-effort under `ignoreEffects`.",
  },
  "partial-write": {
    level: "error",
    when: "One call inside a request fails and the caller retries. The effects then match neither one successful request nor two.",
    why: "The data is left in a state that no request was meant to leave, and trying again does not mend it.",
    fix: "Make the writes in one transaction on one connection, or have the retry finish what was begun. List a write that belongs to each attempt, such as a log, under `ignoreEffects`.",
  },
  "duplicate-effect": {
    level: "error",
    when: "One request has an effect twice, after one of its calls fails or a signed webhook is delivered again. For mail, and for a call that looks like a lookup, it warns.",
    why: "What was asked for once happens twice, as when a card is charged twice for one order.",
    fix: "Send an idempotency key that is the same in every attempt, the caller's included. List a call that is harmless to repeat under `ignoreEffects`.",
  },
  "fails-open": {
    level: "error",
    when: "A lookup that a request makes before it acts fails, and the request succeeds as if it had not. It warns unless the lookup looks like a check.",
    why: "A check changes nothing on the happy path. While it fails, everything that it should refuse gets through.",
    fix: "Let the lookup's error fail the request. If going on without it is meant, run `firedrill accept` on this report.",
  },
  race: {
    level: "error",
    when: "Two requests sent at once deadlock, or give a result that they cannot give one after the other. If the only harm is a 5xx for the loser, it warns.",
    why: "A double click or a second user is enough to spend something twice, or to lose a write.",
    fix: "Let the write make the check (`UPDATE … WHERE used = false`, `SET n = n - 1`, a unique index with `ON CONFLICT`) and look at how many rows it changed, or read the row `FOR UPDATE` in the same transaction.",
  },
  "owner-unchecked": {
    level: "error",
    when: "A second user, the `stranger`, can read or change something that a scenario created, by naming it in a request. If a list shows the owner's rows, it warns.",
    why: "Any user who can guess an id can read or change what is somebody else's.",
    fix: "Look the thing up by its id and its owner, before anything is written. If it is meant to be shared, run `firedrill accept` on this report.",
  },
  "forgery-accepted": {
    level: "error",
    when: "A signed webhook, or a change of password, does all its work although the signature or the old password is wrong or missing. If that work may be only a log, it warns.",
    why: "Anybody can then fake a payment, and whoever borrows a session can keep the account.",
    fix: "Check it before anything is written, and refuse a request that leaves it out.",
  },
  "stray-write": {
    level: "error",
    when: "A request about one thing also removes a second such row, or changes it in the same way.",
    why: "A test has one row, so it passes. In production the same statement reaches everybody's.",
    fix: "Give the `UPDATE` or `DELETE` every condition that singles its row out: the id, and the user. If it is meant to reach them all, run `firedrill accept` on this report.",
  },
  "unbounded-query": {
    level: "error",
    when: "A read makes more calls as rows are added (N+1), a recorded write has begun to, or a recorded query lost its `LIMIT`.",
    why: "It is quick on a test's few rows, and gets slower with every row in production.",
    fix: "Fetch the rows in one query, with a join or `= ANY($1)`, and keep a `LIMIT` on every list.",
  },
  "no-drain": {
    level: "error",
    when: "A request or a job that is in progress when SIGTERM arrives loses its answer or its effects.",
    why: "Every deploy sends that signal, and so cuts off whatever is under way.",
    fix: "On SIGTERM, fail ready, stop taking new work, and wait for what is under way before closing pools and exiting. In Node, `health.drainOnSigterm` from `firedrill/health` does this.",
  },
  "migration-fails": {
    level: "error",
    when: "The branch's migration fails on a database that the base has filled, or would fail on a table's existing rows or lose them.",
    why: "It works on the empty database of a test, and in production stops the deploy or destroys data.",
    fix: "Mend the rows that are there in the migration, before it demands anything new of them.",
  },
  "migration-blocks": {
    level: "error",
    when: "A migration rewrites, scans or indexes a table under a lock that stops writes. If the lock is brief but has no `lock_timeout`, it warns.",
    why: "It takes no time on a test's few rows. In production, requests queue behind the lock until it ends.",
    fix: "Do the slow part under a weak lock, in a transaction of its own. If the table is known to be small, run `firedrill accept` on this report.",
  },
  "migration-drift": {
    level: "error",
    when: "Migrating the base's database gives a different schema from setting up the branch afresh, or a new migration is never applied.",
    why: "Every test runs on a schema that production will never have.",
    fix: "Leave a migration that is on the base as it is, since it will not run again, and make the change in a new one.",
  },
  "old-code-breaks": {
    level: "error",
    when: "The base's code fails its own drills on the branch's schema. If it only refuses to start, it warns.",
    why: "The old code serves users until the rollout ends, and again after a rollback.",
    fix: "Make the change over two merges. First add what is new, keep what is old working, and stop using it. Remove it once that is deployed.",
  },
  flaky: {
    level: "error",
    when: "Two runs of `record` differ in a way that no placeholder can cover, such as a status or an array's length.",
    why: "A drill recorded from either would pass or fail by chance.",
    fix: "Make the answer repeatable, wait for it with `eventually`, or list the part under `ignore` or `unordered`.",
  },
  "ready-lies": {
    level: "error",
    when: "The readiness probe passes while a critical dependency is down, hung or returning errors, or while real requests fail. Only routes that need an optional dependency may fail.",
    why: "The load balancer keeps sending users to an instance that cannot serve them.",
    fix: "Make ready use the dependency as requests do, and answer 503 when that fails. `firedrill/health` does this.",
  },
  "ready-unnamed": {
    level: "error",
    when: "The readiness probe fails, and its body does not name the dependency that failed.",
    why: "Whoever is paged has to guess what broke.",
    fix: 'Name it in the body, such as {"db":"unreachable"}. If the body uses another word, list it under `aliases`.',
  },
  "ready-blames-another": {
    level: "warning",
    when: "The readiness probe fails during a fault that the service survives, and names a dependency that was not broken.",
    why: "Instances leave the load balancer, and whoever is paged looks in the wrong place.",
    fix: "Give each check its own name and deadline, and hold no pooled connection while calling something else. If the named one did fail, as it may on a busy machine, audit again with fewer `--jobs`.",
  },
  "ready-slow": {
    level: "error",
    when: "The readiness probe gives no answer within `probeTimeout`.",
    why: "The prober gives up without learning the cause, and waiting probes pile up in the service.",
    fix: "Run all checks at once under one deadline below `probeTimeout`, and answer 503 when it passes.",
  },
  "ready-pooled": {
    level: "warning",
    when: "Ready passes while a critical dependency refuses new connections, though requests still work.",
    why: "Requests start to fail as soon as the pool has to grow or reconnect.",
    fix: "Besides using the pool, have ready open a new connection at a capped rate.",
  },
  "ready-overcautious": {
    level: "warning",
    when: "The readiness probe fails because of an optional dependency, while the requests that do not need it work.",
    why: "Every instance leaves the load balancer over something that the service can do without.",
    fix: "Report that dependency as a warning in a 200.",
  },
  "live-coupled": {
    level: "error",
    when: "The liveness probe fails because a dependency does.",
    why: "The orchestrator restarts healthy instances, which turns an outage into a restart loop.",
    fix: "Make live answer without touching any dependency.",
  },
  "probe-host-refused": {
    level: "warning",
    when: "In an audit, a probe fails when its `Host` header is a pod's address, as it is in Kubernetes. A probe that sets its own `Host` is exempt.",
    why: "That is what the kubelet sends, so in a cluster the pod never becomes ready, or is restarted for ever.",
    fix: "Answer probes before the host is checked (Django's `ALLOWED_HOSTS`, Rails' `config.hosts`). Or send an allowed `Host`: under `httpHeaders` in the manifest, and under the probe's `headers` here.",
  },
  "no-deadline": {
    level: "error",
    when: "After a call has failed or hung, a request gets no answer within `requestTimeout`, on two tries. In an audit, and for a store that hangs, it warns.",
    why: "Callers wait without learning why, and waiting requests use up the workers and connections that others need.",
    fix: "Give every call to the dependency a timeout, the wait for a pooled connection included, and answer 503 or 504 when it passes.",
  },
  "no-recovery": {
    level: "error",
    when: "The readiness probe or a real request still fails `recoverWithin` after a fault ended. Or a failed call leaves a transaction open, or uses up a connection pool.",
    why: "A short outage lasts until somebody restarts the service.",
    fix: "Reconnect after a lost connection, give every call a timeout, and do not cache a failure for ever.",
  },
  crash: {
    level: "error",
    when: "The running service exits.",
    why: "Requests in flight are lost, including those that did not need the dependency.",
    fix: "Handle the error in the log. In Node, pools and clients need an `error` listener.",
  },
  "connection-leak": {
    level: "warning",
    when: "Open connections to a dependency grow with every probe.",
    why: "Probes alone will use up the dependency's connection limit.",
    fix: "Close or release the probe's connection on every path.",
  },
  "dependency-unused": {
    level: "error",
    when: "The service never used a critical dependency or never met a fault, or a request with `needs` got its answer without that dependency.",
    why: "A fault that the service never felt proves nothing.",
    fix: "Have a probe, a drill or `traffic` use the dependency, at the address that `service.env` gives the service.",
  },
  "dependency-bypassed": {
    level: "error",
    when: "The service connects to a dependency's real address, and not to firedrill's proxy.",
    why: "Faults do not reach that connection, so the drill tests nothing.",
    fix: "Find where the real address comes from (a `.env` file, a default) and let `service.env` override it.",
  },
  unproven: {
    level: "warning",
    when: "Neither the floor nor any drill breaks a critical dependency, so its failure is untested.",
    why: "Nobody has seen what the service does without it.",
    fix: "Set `service.ready`, or add a scenario with a `fault` on it.",
  },
  "secret-leak": {
    level: "error",
    when: "A response carries a dependency's password or a declared secret.",
    why: "Anyone who can make that request can read it.",
    fix: "Send a fixed reason to the caller, and the raw error to the log.",
  },
  "data-leak": {
    level: "error",
    when: "A response has a field that its recording lacks, and its name or its value shows it to be a secret.",
    why: "Anyone who can make that request can read it, and a hash can be cracked at leisure.",
    fix: "Take the field out of the response: list the fields to send, and do not send a whole row. If callers are meant to get it, name it under the step's `expect.json` or `capture`.",
  },
  "added-field": {
    level: "off",
    when: "A response has a field or a header that its recording lacks.",
    why: "Callers come to depend on whatever is sent, so it is hard to take back.",
    fix: "Take it out of the response. If it is meant, run `firedrill record` and have the new recording reviewed.",
  },
  weakened: {
    level: "error",
    when: "The branch removed or loosened something that the base's drills or config demand.",
    why: "A gate that the change itself can loosen stops nothing.",
    fix: "Put it back and fix the service. If the change is meant, a maintainer approves its digest.",
  },
  contract: {
    level: "error",
    when: "A request or a response does not fit the OpenAPI document.",
    why: "Clients written from the document break on it.",
    fix: "Make the response fit the document, or document what is new.",
  },
  "unindexed-query": {
    level: "error",
    when: "A query lost the index that it was recorded with, or scans a table despite `queries: indexed`. For other scans, and a query repeated in a loop (N+1), it warns.",
    why: "It is quick on a test's few rows and reads the whole table in production.",
    fix: "Add the index or restore the query. List a table that is meant to be scanned under `allowScans`.",
  },
  "cold-slow": {
    level: "error",
    when: "A newly started process takes longer than `probeTimeout` to answer its first probe.",
    why: "Each new instance fails its first probes, though any warm test passes.",
    fix: "Warm up in the background, and have the probe answer at once with what it knows. A fast 503 is fine. A server that listens before it has loaded needs an option such as gunicorn's `--preload`.",
  },
  "probe-does-work": {
    level: "warning",
    when: "Calling a probe writes into `tmp` or runs a `command` dependency.",
    why: "That work grows with the data, until the probe times out in production.",
    fix: "Let the probe look at the result (stat a file, read a header), and do the work elsewhere.",
  },
  "order-dependent": {
    level: "error",
    when: "Under `--cold`, a scenario passes after the earlier ones in its file, and fails alone.",
    why: "It passes on state that a first caller would not have.",
    fix: "Fix the cold path in the service, or let the scenario make what it needs.",
  },
  "budget-inside-range": {
    level: "error",
    when: "A budget's `limit` is below the slowest time measured for its request. If a `limit` or `maxLatency` is below twice that time, it warns.",
    why: "Whether the work finishes in time is a coin flip.",
    fix: "Raise the limit well above the slowest run, or give the slow part a budget of its own.",
  },
  "budget-not-enforced": {
    level: "error",
    when: "A request that is forced past its budget's `limit` does not fail on time, or not as `trips` says. If it cannot be forced, it warns.",
    why: "The caller waits without bound, or is told the wrong cause.",
    fix: "Race the work against its limit, cancel it, and answer with the limit that tripped.",
  },
  "opaque-error": {
    level: "warning",
    when: "A 5xx body is empty, a stock phrase or a stack trace.",
    why: "The caller cannot tell whether to retry, change the request or call someone.",
    fix: 'Say what failed and what to do: {"code":"upstream_unavailable","detail":"…","next_step":"Retry in a minute."}',
  },
} as const satisfies Record<string, RuleInfo>;

export type RuleId = keyof typeof RULES;

export function isRuleId(id: string): id is RuleId {
  return Object.hasOwn(RULES, id);
}

/** Those that judge a trial in which one call is failed. */
export const FAILED_CALL_RULES = [
  "lost-write",
  "partial-write",
  "duplicate-effect",
  "fails-open",
  "no-deadline",
  "no-recovery",
  "crash",
] as const satisfies RuleId[];

export function levelOf({ rules }: { rules: Partial<Record<RuleId, RuleLevel>> }, rule: RuleId): RuleLevel {
  // A config that turns off all the other rules of failed calls means that no call be failed.
  const isUnwanted = rule === "fails-open" && FAILED_CALL_RULES.every((one) => one === rule || rules[one] === "off");
  return rules[rule] ?? (isUnwanted ? "off" : RULES[rule].level);
}
