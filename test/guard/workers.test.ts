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
