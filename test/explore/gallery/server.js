/** Albums of photos, behind a session cookie and a CSRF token that is sent twice. It is sound unless CHANGES says otherwise. */
import { createHmac, randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
const sql = async (text, ...values) => (await pool.query(text, values)).rows[0];

function refuse(status) {
  throw Object.assign(new Error(), { status });
}

async function makeAlbum({ name, title }) {
  const findBan = () => sql("SELECT name FROM bans WHERE name = $1", name);
  if (await findBan().catch(has("ban") ? () => undefined : findBan)) refuse(403);
  if (has("settings")) await sql("SELECT value FROM settings WHERE name = 'theme'").catch(() => {});
  if (has("one-album") && (await sql("SELECT id FROM albums"))) refuse(409);
  const album = await sql("INSERT INTO albums (owner, title) VALUES ($1, $2) RETURNING id", name, title);
  // Telling followers is best-effort, and there are none.
  await sql("SELECT follower FROM followers WHERE name = $1", name).catch(() => {});
  return album;
}

async function print({ name, title }) {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    // This keeps one user's two requests apart, and not those of two users.
    await client.query("UPDATE users SET prints = prints + 1 WHERE name = $1", [name]);
    const lock = has("print") ? "" : "FOR UPDATE";
    const { rows } = await client.query(`SELECT remaining FROM editions WHERE name = $1 ${lock}`, [title]);
    await client.query("UPDATE editions SET remaining = $2 WHERE name = $1", [title, rows[0].remaining - 1]);
    await client.query("COMMIT");
    return {};
  } finally {
    client.release(true);
  }
}

/** A second claim is counted, and the domain stays with the first. */
function claimDomain({ name, title }) {
  const change = has("upsert") ? "owner = $2" : "claims = domains.claims + 1";
  return sql(
    `INSERT INTO domains VALUES ($1, $2) ON CONFLICT (address) DO UPDATE SET ${change} RETURNING address`,
    title,
    name,
  );
}

async function changePassword({ name, oldPassword, password }) {
  const isRight = await sql("SELECT 1 FROM passwords WHERE name = $1 AND hash = md5($2)", name, oldPassword);
  if (!isRight && !(has("optional") && oldPassword === undefined)) refuse(400);
  return sql("UPDATE passwords SET hash = md5($2) WHERE name = $1 RETURNING name", name, password);
}

/** It logs a forgery, and answers it as it does a true event. */
async function takeEvent(signature, body) {
  const isRight = signature === createHmac("sha256", "only-for-tests").update(JSON.stringify(body)).digest("hex");
  const isTaken = isRight || has("unverified") || (has("optional") && !signature);
  if (has("inbox")) return isTaken ? sql("INSERT INTO webhook_log DEFAULT VALUES RETURNING 1 AS kept") : refuse(401);
  const logged = "WITH logged AS (INSERT INTO webhook_log DEFAULT VALUES)";
  await sql(`${logged} INSERT INTO payments SELECT $1 WHERE $2 ON CONFLICT DO NOTHING`, body.id, isTaken);
  return {};
}

async function editProfile({ name, city, motto }) {
  const read = await sql("SELECT city, motto FROM profiles WHERE name = $1", name);
  if (has("save-all"))
    await sql(
      "UPDATE profiles SET city = $2, motto = $3 WHERE name = $1",
      name,
      city ?? read.city,
      motto ?? read.motto,
    );
  else
    await sql(
      "UPDATE profiles SET city = coalesce($2, city), motto = coalesce($3, motto) WHERE name = $1",
      name,
      city,
      motto,
    );
  return {};
}

let lastUser;

async function logOut({ name }) {
  lastUser = name;
  await sql("SELECT city FROM profiles WHERE name = $1", name);
  await sql("UPDATE profiles SET logouts = logouts + 1 WHERE name = $1", has("global") ? lastUser : name);
  return {};
}

async function clearAlbum({ album }) {
  if (has("afterwards")) {
    const { rows } = await pool.query("DELETE FROM photos WHERE album_id = $1 RETURNING title", [album]);
    const tell = ({ title }) => sql("SELECT follower FROM followers WHERE name = $1", title).catch(() => {});
    setTimeout(() => rows.forEach(tell), 20);
    return {};
  }
  if (!has("loop")) return sql("DELETE FROM photos WHERE album_id = $1", album).then(() => ({}));
  const { rows } = await pool.query("SELECT id FROM photos WHERE album_id = $1", [album]);
  for (const { id } of rows) {
    await sql("DELETE FROM photos WHERE id = $1", id);
    await sql("NOTIFY photo_removed");
  }
  return {};
}

async function removeAlbum({ album }) {
  const client = await pool.connect();
  const send = (change, ...query) => client.query(...query).catch(() => has(change) || refuse(503));
  try {
    await client.query("BEGIN");
    if (has("count-first")) await client.query("SELECT count(*) FROM photos WHERE album_id = $1", [album]);
    await send("any-delete", "DELETE FROM albums WHERE id = $1", [album]);
    await send("any-commit", "COMMIT");
    return {};
  } finally {
    client.release(true);
  }
}

async function listAlbums({ name }) {
  const { rows } = await pool.query("SELECT owner, title FROM albums WHERE owner = $1", [name]);
  for (const { owner } of rows) {
    if (has("each-user")) await sql("SELECT prints FROM users WHERE name = $1", owner);
    if (has("each-session")) await sql("SELECT count(session) FROM users WHERE name = $1", owner);
    if (has("each-profile")) await sql("SELECT city FROM profiles WHERE name = $1", owner);
  }
  return rows;
}

const inAlbum = (change) => `id = $1 AND (album_id = $2 OR ${has(change)})`;

const routes = {
  "POST /albums": makeAlbum,
  "GET /albums": listAlbums,
  "DELETE /albums/*": removeAlbum,
  "POST /prints": print,
  "PATCH /profile": editProfile,
  "POST /logout": logOut,
  "DELETE /albums/*/photos": clearAlbum,
  "POST /domains": claimDomain,
  "PUT /password": changePassword,
  "POST /albums/*/photos": ({ album, title }) =>
    sql("INSERT INTO photos (album_id, title) VALUES ($1, $2) RETURNING id", album, title),
  "GET /albums/*/photos/*": ({ album, photo }) =>
    sql(`SELECT id, title FROM photos WHERE ${inAlbum("show")}`, photo, album),
  "DELETE /albums/*/photos/*": ({ album, photo }) =>
    sql(`DELETE FROM photos WHERE ${inAlbum("delete")}`, photo, album).then(() => ({})),
};

async function answer({ method, url, headers }, body, response) {
  if (url === "/hooks") return takeEvent(headers["x-signature"], body);
  if (url === "/users") {
    const session = randomUUID();
    await sql("INSERT INTO users VALUES ($1, $2)", session, body.name);
    response.setHeader("set-cookie", [`sid=${session}`, `csrf=${randomUUID()}`]);
    return {};
  }
  const cookies = new URLSearchParams(headers.cookie?.replaceAll("; ", "&"));
  const { name } = (await sql("SELECT name FROM users WHERE session = $1", cookies.get("sid"))) ?? refuse(401);
  if (method !== "GET" && headers["x-csrf"] !== cookies.get("csrf")) refuse(403);
  const [, , album, , photo] = url.split("/");
  if (album && !(await sql("SELECT id FROM albums WHERE id = $1 AND owner = $2", album, name))) refuse(404);
  const route = routes[`${method} ${url.replace(/(\/\w+)\/[^/]+/g, "$1/*")}`];
  return (await route?.({ ...body, name, album, photo })) ?? refuse(404);
}

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  await pool.end();
} else {
  createServer(async (request, response) => {
    const body = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
    const [status, json] = await answer(request, body, response).then(
      (found) => [200, found],
      (error) => [error.status ?? 503, { error: "refused" }],
    );
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(json));
  }).listen(process.env.PORT);
}
