/** The usual way to look for a race: 20 requests at once, and then a look at what must be true. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";

const [SIZE, ROUNDS] = [20, 10];
const [, , race = ""] = process.argv;

/** @typedef {[line: string, body?: object]} Sent */

const database = new pg.Client(process.env.DATABASE_URL);
await database.connect();
/** @type {(condition: string) => Promise<boolean>} */
const holds = async (condition) => (await database.query(`SELECT ${condition} AS it`)).rows[0].it;
/** @type {(answers: Response[]) => boolean} */
const isClean = (answers) => answers.every(({ status }) => status < 500);

let charges = 0;
const payments = createServer((_, response) => response.end(String(++charges))).listen(0, "127.0.0.1");
const spare = createServer().listen(0, "127.0.0.1");
await Promise.all([once(payments, "listening"), once(spare, "listening")]);
const [port, paymentsPort] = [spare, payments].map((server) => String(Object(server.address()).port));
await new Promise((resolve) => spare.close(resolve));

/**
 * By race: what must be true afterwards, and the requests, which take turns.
 * @type {Record<string, [(answers: Response[]) => boolean | Promise<boolean>, ...Sent[]]>}
 */
const RACES = {
  coupon: [
    () => holds("(SELECT credit FROM accounts WHERE id = 1) = 1500"),
    ["POST /redemptions", { code: "WELCOME" }],
  ],
  stock: [() => holds("(SELECT left_over FROM stock WHERE sku = 'lamp') = 480"), ["POST /purchases", { sku: "lamp" }]],
  oversell: [() => holds("(SELECT min(left_over) FROM stock) = 0"), ["POST /reservations", { sku: "vase" }]],
  pay: [() => charges === 1, ["POST /payments", { order: 1 }]],
  join: [() => holds("(SELECT count(*) FROM members) = 1"), ["POST /members", { email: "ada@example.com" }]],
  handle: [isClean, ["POST /handles", { name: "ada" }]],
  invoice: [() => holds("(SELECT count(DISTINCT number) FROM invoices) = 20"), ["POST /invoices", {}]],
  link: [(answers) => answers.filter(({ headers }) => headers.has("set-cookie")).length === 1, ["GET /links/abc"]],
  deadlock: [isClean, ["POST /transfers", { from: 1, to: 2 }], ["POST /transfers", { from: 2, to: 1 }]],
  "save-all": [
    () => holds("(SELECT name || city FROM accounts WHERE id = 1) = 'EveBern'"),
    ["PATCH /accounts/1", { name: "Eve" }],
    ["PATCH /accounts/1", { city: "Bern" }],
  ],
  "late-item": [
    () => holds("(SELECT items FROM orders WHERE id = 2) = (SELECT items FROM shipments)"),
    ["POST /items", { order: 2 }],
    ["POST /shipments", { order: 2 }],
  ],
};

/** @param {Sent} sent */
async function send([line, body]) {
  const [method, path] = line.split(" ");
  const answer = await fetch(`http://127.0.0.1:${port}${path}`, {
    method,
    body: JSON.stringify(body),
    redirect: "manual",
  });
  await answer.arrayBuffer();
  return answer;
}

const env = { ...process.env, PORT: port, CHANGES: race, PAYMENTS_URL: `http://127.0.0.1:${paymentsPort}` };
const server = spawn(process.execPath, ["server.js"], { env });
while (!(await send(["DELETE /links/none"]).catch(() => false))) await sleep(20);

const schema = readFileSync("schema.sql", "utf8");
const tables = [...schema.matchAll(/CREATE TABLE (\w+)/g)].map(([, name]) => name);
const [isWell = isClean, ...requests] = RACES[race] ?? [];
const burst = Array.from({ length: SIZE / requests.length }, () => requests).flat();
// A burst of deadlocks takes a second for each, so it gets fewer rounds.
const rounds = race === "deadlock" ? 3 : ROUNDS;
let [found, ms] = [0, 0];
for (let round = 0; round < rounds; round++) {
  await database.query(
    `${tables.map((name) => `DELETE FROM ${name};`).join("")} ${schema.match(/^INSERT.*/gm)?.join("")}`,
  );
  charges = 0;
  const started = performance.now();
  const answers = await Promise.all(burst.map(send));
  if (!(await isWell(answers))) found++;
  ms += (performance.now() - started) / rounds;
}
console.log(JSON.stringify({ [race]: { rounds, found, ms } }));
server.kill();
payments.close();
await database.end();
