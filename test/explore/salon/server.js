/** Stylists offer slots and clients book them, soundly unless CHANGES says otherwise. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
const sqlOn =
  (connection) =>
  async (text, ...values) =>
    (await connection.query(text, values)).rows;
const sql = sqlOn(pool);

function refuse(status) {
  throw Object.assign(new Error(), { status });
}

async function transaction(work) {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    const result = await work(sqlOn(client));
    await client.query("COMMIT");
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}

async function purge() {
  if (!(await fetch(`${process.env.CDN_URL}/purge`)).ok) refuse(500);
}

async function book({ name, slot }) {
  const [booking] = await transaction(async (tx) => {
    // This keeps one client's two requests apart, and not those of two clients.
    if (!has("visits")) await tx("UPDATE users SET visits = visits - 1 WHERE name = $1", name);
    const [free] = await tx(`SELECT FROM slots WHERE id = $1 AND is_free ${has("slot") ? "" : "FOR UPDATE"}`, slot);
    if (!free) refuse(409);
    if (has("visits")) {
      const [{ visits }] = await tx("SELECT visits FROM users WHERE name = $1", name);
      await tx("UPDATE users SET visits = $2 WHERE name = $1", name, visits - 1);
    }
    await tx("UPDATE slots SET is_free = false WHERE id = $1", slot);
    return tx("INSERT INTO bookings (slot_id, client) VALUES ($1, $2) RETURNING id", slot, name);
  });
  await (has("purge") ? purge() : purge().catch(() => {}));
  return booking;
}

function cancel({ name, id }) {
  return transaction(async (tx) => {
    const lock = has("cancel") ? "" : "FOR UPDATE";
    const [booking] = await tx(`SELECT is_open FROM bookings WHERE id = $1 AND client = $2 ${lock}`, id, name);
    if (!(booking ?? refuse(404)).is_open) return {};
    await tx("UPDATE bookings SET is_open = false WHERE id = $1", id);
    await tx("UPDATE users SET visits = visits + 1 WHERE name = $1", name);
    return {};
  });
}

async function listBookings({ name }) {
  const ids = (await sql("SELECT slot_id FROM bookings WHERE client = $1 LIMIT 20", name)).map((row) => row.slot_id);
  const slotsOf = (some) => sql("SELECT day FROM slots WHERE id = ANY($1)", some);
  return has("n-plus-one") ? (await Promise.all(ids.map((id) => slotsOf([id])))).flat() : slotsOf(ids);
}

async function listAlbums({ name }) {
  const ids = await sql("SELECT id FROM albums WHERE owner = $1 LIMIT 20", name);
  return Promise.all(ids.map(({ id }) => sql("SELECT title FROM albums WHERE id = $1", id)));
}

async function saveAlbum({ name, title }) {
  await sql("INSERT INTO audit (what) VALUES ($1)", title);
  await sql("INSERT INTO albums (owner, title) VALUES ($1, $2) ON CONFLICT DO NOTHING", name, title);
  return {};
}

/** Under the change `outside`, the stylists. It stands for a store that is not put back between trials. */
const outsiders = new Map();

function signUpOutside(name) {
  if ([...outsiders.values()].some((user) => user.name === name)) refuse(409);
  const token = randomUUID();
  outsiders.set(token, { kind: "stylists", name });
  return { token };
}

const one = async (rows, status) => (await rows)[0] ?? refuse(status);

const routes = {
  stylists: {
    "POST /slots": ({ name, day }) =>
      one(sql("INSERT INTO slots (stylist, day) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id", name, day), 409),
    "PUT /slots/*": ({ name, id, price }) => {
      const isOwn = `(stylist = $3 OR ${has("any-stylist")})`;
      return one(sql(`UPDATE slots SET price = $2 WHERE id = $1 AND ${isOwn} RETURNING id`, id, price, name), 404);
    },
  },
  clients: {
    "POST /bookings": book,
    "POST /cancellations/*": cancel,
    "GET /bookings": listBookings,
    "PUT /albums": saveAlbum,
    "GET /albums": listAlbums,
    "POST /albums": ({ name, title }) =>
      one(
        sql("INSERT INTO albums (owner, title) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id", name, title),
        409,
      ),
    "GET /albums/*": ({ name, id }) => {
      const isOwn = has("any-album") ? "EXISTS (SELECT FROM albums WHERE owner = $2)" : "owner = $2";
      return one(sql(`SELECT id, title FROM albums WHERE id = $1 AND ${isOwn}`, id, name), 404);
    },
  },
};

async function answer(request) {
  const body = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
  const [, kind, id] = request.url.split("/");
  if (kind === "stylists" && has("outside")) return signUpOutside(body.name);
  if (kind in routes) {
    const signUp = "INSERT INTO users VALUES ($1, $2, $3) ON CONFLICT DO NOTHING RETURNING token";
    return one(sql(signUp, randomUUID(), kind, body.name), 409);
  }
  const { authorization, "x-csrf": csrf } = request.headers;
  const user =
    outsiders.get(authorization) ?? (await one(sql("SELECT * FROM users WHERE token = $1", authorization), 401));
  if (has("csrf") && request.method !== "GET" && csrf !== user.token) refuse(403);
  const route = routes[user.kind][`${request.method} /${kind}${id ? "/*" : ""}`] ?? refuse(403);
  return route({ ...body, id, name: user.name });
}

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  await pool.end();
} else {
  createServer(async (request, response) => {
    const [status, body] = await answer(request).then(
      (json) => [200, json],
      (error) => [error.status ?? 503, { error: "refused" }],
    );
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(process.env.PORT);
}
