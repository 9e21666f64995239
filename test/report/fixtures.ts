import { RULES } from "../../src/core/rules.js";
import type { ExploredCall, Finding, MatrixCell, Report, ScenarioResult, TrialCell } from "../../src/model/report.js";

export function scenario(name: string, rest: Partial<ScenarioResult> = {}): ScenarioResult {
  const file = rest.file ?? "src/health.drill.yaml";
  return { id: `${file}#${name}`, file, line: 3, name, status: "passed", ms: 41, timeline: [], ...rest };
}

export function finding(rule: Finding["rule"], rest: Partial<Finding> = {}): Finding {
  const severity = RULES[rule].level === "warning" ? "warning" : "error";
  return { rule, severity, message: RULES[rule].when, next: RULES[rule].fix, ...rest };
}

export function report(rest: Partial<Report> = {}): Report {
  const exitCode = rest.exitCode ?? 0;
  return {
    version: 1,
    command: "verify",
    ok: exitCode === 0,
    exitCode,
    complete: true,
    error: null,
    ms: 1840,
    folder: "",
    dependencies: [],
    scenarios: [scenario("ready while all is well")],
    findings: [],
    notes: [],
    ...rest,
  };
}

const json = (body: unknown) => ({
  headers: [["content-type", "application/json"]] as [string, string][],
  body: JSON.stringify(body),
});
const get = { headers: [["accept", "*/*"]] as [string, string][], body: "" };
const dependencies = [
  { name: "db", description: "PostgreSQL 15.18, a private instance" },
  { name: "pricing", description: "started by `node pricing.js`" },
];

const diff = ["- status: 503", "+ status: 200", "  json:", '-   db: "unreachable"', '+   db: "ok"'];
const outage = scenario("not ready while the database is down", {
  status: "failed",
  ms: 3120,
  timeline: [
    { kind: "log", ms: -12, text: "listening on 4100" },
    {
      kind: "exchange",
      ms: 2,
      text: "GET /health/ready",
      line: 5,
      request: get,
      answer: { status: 200, ms: 4 },
      response: json({ db: "ok" }),
    },
    { kind: "fault", ms: 8, text: "db down", line: 7 },
    { kind: "log", ms: 10, text: "\x1b[31merror\x1b[0m pool: Connection terminated unexpectedly" },
    {
      kind: "exchange",
      ms: 3010,
      text: "GET /health/ready",
      line: 8,
      request: get,
      answer: { status: 200, ms: 2 },
      response: json({ db: "ok" }),
      diff,
    },
    { kind: "exchange", ms: 3015, text: "GET /orders", request: get, answer: { status: null, why: "reset" } },
    { kind: "heal", ms: 3100, text: "db", line: 10 },
  ],
});
const floor = scenario("db down", { file: "firedrill.yaml", status: "failed", ms: 3080 });
const lie = { dependency: "db", fault: "down", message: "Ready answers 200 while db is down." };

/** A `verify` with something in every section. */
export const failedVerify = report({
  exitCode: 1,
  complete: false,
  folder: "services/orders",
  dependencies,
  scenarios: [
    floor,
    scenario("ready while all is well"),
    outage,
    scenario("an order can be read back", { file: "src/orders.drill.yaml" }),
    scenario("orders survive a failover", {
      file: "src/orders.drill.yaml",
      status: "skipped",
      reason: "TLS hides the protocol.",
    }),
  ],
  findings: [
    finding("opaque-error", {
      scenario: outage.id,
      message: "GET /orders answers 500 with a stock phrase.",
      detail: ["Internal Server Error"],
      file: outage.file,
      line: 12,
    }),
    finding("ready-lies", { ...lie, scenario: floor.id, file: "firedrill.yaml", line: 9 }),
    finding("mismatch", {
      ...lie,
      message: "GET /health/ready answered 200, not 503.",
      scenario: outage.id,
      file: outage.file,
      line: 8,
      diff,
    }),
    finding("ready-lies", {
      ...lie,
      scenario: outage.id,
      file: outage.file,
      line: 8,
      log: ["listening on 4100", "\x1b[31merror\x1b[0m pool: Connection terminated unexpectedly"],
    }),
    finding("weakened", {
      message: 'The scenario "a refund is refused twice" was deleted.',
      file: "src/refunds.drill.yaml",
    }),
  ],
  notes: [{ message: "The response has a new field, $.currency.", file: "src/orders.drill.yaml", line: 14 }],
  budgets: [
    {
      scenario: "a",
      name: "first compile",
      limitMs: 900,
      samplesMs: [610, 720, 880, 1010, 1180],
      suggestedLimitMs: 2400,
      boundary: "enforced",
    },
    {
      scenario: "b",
      name: "search",
      limitMs: 2000,
      samplesMs: [110, 180, 240],
      suggestedLimitMs: 500,
      boundary: "untested",
    },
  ],
  coverage: [
    { operation: "GET /health/ready", reached: ["200", "503"], missed: [] },
    { operation: "POST /orders", reached: ["201"], missed: ["400", "503"] },
    { operation: "DELETE /orders/{id}", reached: [], missed: ["204", "4XX"] },
  ],
  digest: "3f9a1c0b7d2e4a68",
});

function cell(
  dependency: string,
  fault: string,
  verdict: MatrixCell["verdict"],
  ready: number,
  ...traffic: number[]
): MatrixCell {
  const answer = (status: number) => (status ? { status, ms: 3 } : ({ status: null, why: "timeout" } as const));
  return {
    dependency,
    fault,
    verdict,
    scenario: `firedrill.yaml#${dependency} ${fault}`,
    live: answer(200),
    ready: answer(ready),
    traffic: traffic.map((status, index) => ({
      ...answer(status),
      request: index === 0 ? "GET /orders" : "POST /orders",
      ok: status >= 200 && status < 300,
    })),
  };
}

const matrix = [
  cell("db", "down", "failed", 200, 500, 500),
  cell("db", "hang", "failed", 200, 0, 0),
  cell("db", "reject-new", "warning", 200, 200, 201),
  { ...cell("db", "read-only", "skipped", 0), live: null, ready: null, reason: "TLS hides the protocol." },
  cell("pricing", "down", "honest", 503, 200, 502),
  cell("pricing", "empty", "no effect", 200, 200, 201),
];
const inCell = (fault: string) => ({
  dependency: "db",
  fault,
  scenario: `firedrill.yaml#db ${fault}`,
  file: "firedrill.yaml",
  line: 9,
});

export const failedAudit = report({
  command: "audit",
  exitCode: 1,
  complete: false,
  dependencies,
  matrix,
  scenarios: matrix.map(({ dependency, fault, verdict, reason }) =>
    scenario(`${dependency} ${fault}`, {
      file: "firedrill.yaml",
      status: verdict === "failed" || verdict === "skipped" ? verdict : "passed",
      reason,
    }),
  ),
  findings: [
    finding("ready-lies", { ...inCell("down"), message: "Ready answers 200 while db is down." }),
    finding("ready-lies", { ...inCell("hang"), message: "Ready answers 200 while db hangs." }),
    finding("ready-pooled", inCell("reject-new")),
  ],
});

const passed = (text: string): TrialCell => ({ verdict: "passed", text });
const found = (rule: Finding["rule"], text: string): TrialCell => ({ verdict: "finding", rule, text });
const late: TrialCell = { verdict: "not tried", text: "The time was up." };
const mended = passed("503, then 201");
const sql = (call: string, ways: ExploredCall["ways"] = {}, nth = 1): ExploredCall => ({
  dependency: "db",
  call,
  nth,
  ways: { error: mended, cut: mended, lost: mended, ...ways },
});
const explores = (route: string, rest: Partial<ScenarioResult> = {}) =>
  scenario(`explore ${route}`, { file: "src/orders.drill.yaml", ...rest });
const [ordering, reading, refunding] = [
  explores("POST /orders", { status: "failed" }),
  explores("GET /orders/*"),
  explores("POST /refunds", { status: "skipped", reason: "Its clean sends disagree." }),
];

export const REPLAY = `version: 1
scenarios:
  - name: "POST /orders when INSERT INTO ledger fails"
    steps:
      - fail: { db: error, call: INSERT INTO ledger }

      - request: POST /orders
        json: { note: "${"long ".repeat(90)}" }
`;

export const failedExplore = report({
  command: "explore",
  exitCode: 1,
  complete: false,
  dependencies,
  scenarios: [ordering, reading, refunding],
  explored: [
    {
      route: "POST /orders",
      scenario: ordering.id,
      calls: [
        sql("INSERT INTO orders", { hang: found("no-deadline", "no answer in 5s") }),
        sql("INSERT INTO ledger", { error: found("lost-write", "201"), cut: found("lost-write", "201") }),
        sql("INSERT INTO ledger", { lost: { verdict: "undecided", text: "It did not happen again." } }, 2),
        { ...sql("POST /charges", { lost: late, hang: late }), dependency: "pricing" },
      ],
    },
    { route: "GET /orders/*", scenario: reading.id, calls: [sql("SELECT FROM orders")] },
    { route: "POST /refunds", scenario: refunding.id, calls: [] },
  ],
  findings: [
    finding("lost-write", {
      message: "POST /orders answers 201 though its INSERT INTO ledger failed.",
      scenario: ordering.id,
      dependency: "db",
      fault: "error",
      route: "POST /orders",
      atStake: ["db.ledger"],
      file: ordering.file,
      line: 5,
      detail: [
        "  db INSERT INTO orders",
        "✗ db INSERT INTO ledger",
        "  pricing POST /charges",
        "The caller was told 201.",
      ],
      diff: ["  db.orders: 1 added", "- db.ledger: 2 added"],
      replay: REPLAY,
    }),
    finding("no-deadline", {
      severity: "warning",
      message: "A request gets no answer in 5s while a call to db hangs.",
      scenario: ordering.id,
      dependency: "db",
      fault: "hang",
      detail: ["✗ db INSERT INTO orders", "The caller was told nothing."],
      replay: "version: 1\n",
    }),
  ],
});

/** The same findings, accepted. */
export const knownExplore = report({
  ...failedExplore,
  ok: true,
  exitCode: 0,
  scenarios: [{ ...ordering, status: "passed", reason: "known lost-write, no-deadline" }, reading, refunding],
  findings: [],
  known: failedExplore.findings.map((each) => ({ ...each, reason: "Left for SHOP-41" })),
});

export const notStarted = report({
  exitCode: 3,
  scenarios: [],
  complete: false,
  error: {
    message: "The service exited with code 1 before it listened.",
    file: "firedrill.yaml",
    line: 3,
    log: ["Error: Cannot find module 'pg'"],
    next: "Run `node server.js` yourself to see why.",
  },
});

/** Markup for each format, terminal escapes, a runner's commands, and characters that XML cannot hold. */
export const HOSTILE =
  '<img src=x onerror="alert(1)"></pre></details>]]> [a](https://example.com) **b** | {0} 100%0A ##[error]x ' +
  "\x1b]0;title\x07\x1b[2J\x00\x9b\u202e\ud800\r\n::error::forged\n```\n# heading";

const FIXED_FIELDS = ["command", "rule", "severity", "status", "kind", "why", "verdict", "boundary"];

/** Every section, with `text` added to every string that a user or a service can choose. */
export function reportSaying(text: string): Report {
  const full = {
    ...failedVerify,
    matrix,
    explored: failedExplore.explored,
    findings: [...failedVerify.findings, ...failedExplore.findings],
    known: knownExplore.known,
    error: notStarted.error,
    written: ["a.drill.yaml"],
  };
  return JSON.parse(JSON.stringify(full), (key, value) =>
    typeof value === "string" && !FIXED_FIELDS.includes(key) ? `${value} ${text}` : value,
  );
}
