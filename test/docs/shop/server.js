/** The service on which Getting started is followed. Its probe lies, and any user can read any order. */
import express from "express";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, query_timeout: 1000 });
pool.on("error", (error) => console.error(error.message));
const first = async (sql, ...values) => (await pool.query(sql, values)).rows[0];

const app = express().use(express.json());

app.get("/health", async (_, response) => {
  response.json({ db: pool ? "ok" : "missing" });
});

app.post("/sessions", async ({ body }, response) => {
  response.status(201).json(await first("INSERT INTO sessions (name) VALUES ($1) RETURNING token", body.user));
});

app.use(async (request, response, next) => {
  const token = /^Bearer ([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.exec(request.get("authorization") ?? "")?.[1];
  request.user = token && (await first("SELECT name FROM sessions WHERE token = $1", token))?.name;
  return request.user ? next() : response.status(401).json({ code: "sign_in_first" });
});

app.post("/orders", async ({ user, body }, response) => {
  const sql = "INSERT INTO orders (owner, sku, state) VALUES ($1, $2, 'open') RETURNING id, state";
  response.status(201).json(await first(sql, user, body.sku));
});

app.get("/orders/:id", async ({ params }, response) => {
  const order = await first("SELECT id, sku, state FROM orders WHERE id = $1", params.id);
  response.status(order ? 200 : 404).json(order ?? { code: "no_such_order" });
});

app.use((_error, _request, response, _next) => response.status(503).json({ db: "unreachable" }));

const server = app.listen(process.env.PORT, "127.0.0.1");
process.on("SIGTERM", () => server.close(() => pool.end()));
