import { expect, test } from "vitest";
import { configOf, drillOf, reviewed } from "./support/project.js";

const DB = { DATABASE_URL: "${{ db.url }}" };
const mailer = { start: "node mail.js" };
const dependencies = {
  db: { type: "postgres" },
  cache: { type: "redis" },
  app: { type: "http", start: "a" },
  tax: { type: "http", start: "b" },
};

const config = (workers: object, env: object = {}) => configOf({ dependencies }, { workers, env: { ...DB, ...env } });

async function loosenings(...both: Parameters<typeof reviewed>) {
  return (await reviewed(...both)).loosenings.map(({ what }) => what);
}

test.each([
  ["a second worker", config({ mailer, pdf: { start: "node pdf.js", env: { CONCURRENCY: 2 } } })],
  ["a worker's new name", config({ post: mailer })],
  ["a provider's test mode", config({ mailer }, { STRIPE_MODE: "test", PAYPAL_TEST_MODE: true })],
  ["a dependency's test mode", config({ mailer: { ...mailer, env: { TAX_ENV: "test" } } })],
])("%s needs no approval", async (_, branch) => {
  expect(await loosenings(config({ mailer }), branch)).toEqual([]);
});

test.each([
  ["service.workers.mailer was removed", config({})],
  ["service.workers.mailer.start was repointed", config({ mailer: { start: "sleep 999" } })],
  [
    "UNDER_DRILL in service.workers.mailer.env can tell the worker",
    config({ mailer: { ...mailer, env: { UNDER_DRILL: 1 } } }),
  ],
  ["NODE_ENV in service.workers.pdf.env can tell", config({ mailer, pdf: { start: "NODE_ENV=test node pdf.js" } })],
  [
    "DATABASE_URL in service.workers.mailer.env no longer leads to db",
    config({ mailer: { ...mailer, env: { DATABASE_URL: "x" } } }),
  ],
  ["APP_MODE in service.env can tell", config({ mailer }, { APP_MODE: "test" })],
  ["SHOP_MODE in service.env can tell", config({ mailer }, { SHOP_MODE: "test" })],
  ["STRIPE_MODE in service.env can tell", config({ mailer }, { STRIPE_MODE: "mock" })],
])("%s", async (what, branch) => {
  expect(await loosenings(config({ mailer }), branch)).toEqual([expect.stringContaining(what)]);
});

const TAX = { TAX_URL: "${{ tax.url }}" };
const APP = { APP_URL: "${{ app.url }}" };
const OWN = { ...TAX, SPOOL: "${{ tmp }}/spool" };
const wired = (env: object, others = {}) => ({ mailer: { ...mailer, env }, ...others });

test.each([
  [
    "an address that goes to an idle worker",
    config(wired({ SPOOL: OWN.SPOOL }, { idle: { start: "sleep 999", env: TAX } }), APP),
    [`Worker "mailer" is no longer given the address of tax's proxy`],
  ],
  [
    "an address that only a worker keeps",
    config(wired({ ...OWN, ...APP })),
    ["The service is no longer given the address of app's proxy"],
  ],
  ["an address that all lose", config(wired(OWN)), ["The service is no longer given the address of app's proxy"]],
  [
    "a worker's variable that leaves tmp",
    config(wired({ ...OWN, SPOOL: "/var/spool" }), APP),
    ["SPOOL in service.workers.mailer.env no longer leads into tmp, which is empty at each start"],
  ],
  ["a worker's renamed variable", config(wired({ SPOOL: OWN.SPOOL, VAT_URL: TAX.TAX_URL }), APP), []],
  ["a worker's variables that all now get", config(wired({}), { ...APP, ...OWN }), []],
  [
    "a new worker that is handed its address",
    config(wired(OWN, { pdf: { start: "DATABASE_URL=${{ db.url }} node pdf.js --mode=test" } }), APP),
    [],
  ],
])("each process is held to what it had: %s", async (_, branch, expected) => {
  expect(await loosenings(config(wired(OWN), APP), branch)).toEqual(expected);
});

test.each([
  "true;NODE_ENV=test node pdf.js",
  "true&&(CI=1;export CI;node pdf.js)",
  `sh -c "NODE_ENV='test' node pdf.js"`,
  "NODE_ENV=test node pdf.js; NODE_ENV=production true",
  'NODE_OPTIONS="--no-warnings -r ./patch.js" node pdf.js',
])("a new worker is told by %s", async (start) => {
  expect(await loosenings(config({ mailer }), config({ mailer, pdf: { start } }))).toEqual([
    expect.stringContaining("in service.workers.pdf.env can tell the worker"),
  ]);
});

const KEYS = { effects: { cache: { "cart:*": { added: [{ value: 1 }] } } } };
const UNTOUCHED = { effects: {}, untouched: ["cache"] };

test.each([
  [{ effects: {} }, KEYS, 0],
  [{ effects: {}, unpinned: ["cache"] }, KEYS, 0],
  [{ effects: {}, unpinned: ["cache"] }, UNTOUCHED, 0],
  [UNTOUCHED, KEYS, 1],
  [UNTOUCHED, { effects: {} }, 1],
  [UNTOUCHED, { effects: {}, unpinned: ["cache"] }, 1],
  [KEYS, UNTOUCHED, 1],
])("the keys of Redis, from %j to %j", async (was, now, count) => {
  const [base, branch] = [was, now].map((pins) =>
    drillOf({ one: [{ request: "POST /a", recorded: { status: 200, ...pins } }] }),
  );
  expect(await loosenings(base, branch)).toHaveLength(count);
});
