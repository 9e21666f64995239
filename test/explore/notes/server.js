/** Keeps each user's notes from the others, and lists them in one query, unless CHANGES says otherwise. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

const has = (change) => (process.env.CHANGES ?? "").split(",").includes(change);
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
const sql = async (text, ...values) => (await pool.query(text, values)).rows;

function refuse(status, more) {
  throw Object.assign(new Error(), { status, more });
}

async function userOf({ authorization, cookie = "", "x-csrf": csrf }) {
  const token = has("cookie") ? /sid=([^;]+)/.exec(cookie)?.[1] : authorization?.slice("Bearer ".length);
  if (has("cookie") && !cookie.includes(`csrf=${csrf}`)) refuse(403);
  const [session] = await sql("UPDATE sessions SET hits = hits + 1 WHERE token = $1 RETURNING name", token);
  return session?.name ?? refuse(401);
}

async function noteOf(user, id, isUnchecked) {
  const [note] = await sql(`SELECT * FROM notes WHERE id = $1 ${has("no-limit-one") ? "" : "LIMIT 1"}`, id);
  if (!note) refuse(404);
  if (note.owner === user || isUnchecked) return note;
  await sql("INSERT INTO audit VALUES ($1, 'denied')", id);
  return refuse(403, has("telling-error") ? { title: note.title } : undefined);
}

async function list({ user }) {
  const limit = has("no-limit") ? "" : has("small-page") ? "LIMIT 5" : "LIMIT 20";
  const notes = await sql(`SELECT id, title FROM notes WHERE owner = $1 OR ${has("list")} ORDER BY id ${limit}`, user);
  const ids = notes.map(({ id }) => id);
  const remarksOf = (some) => sql("SELECT note_id, text FROM remarks WHERE note_id = ANY($1)", some);
  const remarks = has("n-plus-one")
    ? (await Promise.all(ids.map((id) => remarksOf([id])))).flat()
    : await remarksOf(ids);
  return [
    200,
    notes.map((note) => ({ ...note, remarks: remarks.filter(({ note_id }) => note_id === note.id).length })),
  ];
}

const cache = new Map();

const routes = {
  "POST /notes": async ({ user, title }) => {
    const [note] = await sql(
      "INSERT INTO notes (owner, title) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id",
      user,
      title,
    );
    return note ? [201, note] : refuse(409);
  },
  "GET /notes": list,
  "DELETE /notes": async ({ user }) => {
    await sql(`DELETE FROM notes WHERE owner = $1 OR ${has("sweep")}`, user);
    return [204];
  },
  "GET /plans": async () => [200, await sql("SELECT * FROM plans")],
  "GET /plans/*": async ({ id }) => [200, await sql("SELECT * FROM plans WHERE id = $1", id)],
  "GET /pages/*": async ({ user, id }) => {
    const { title } = await noteOf(user, id, has("page"));
    return [200, `<nav>${user}</nav><h1>${title.replaceAll("'", "&#39;")}</h1>`];
  },
  "POST /graphql": async ({ user, query, variables }) => {
    if (query.includes("notes")) return list({ user });
    return [200, await noteOf(user, variables.id, has("preview") && query.includes("preview"))];
  },
  "POST /forms/*": async ({ user, id, _csrf }) => {
    if (_csrf !== `for-${user}`) refuse(403);
    await noteOf(user, id, has("form"));
    await sql("UPDATE notes SET words = 41 WHERE id = $1", id);
    return [200, {}];
  },
  "GET /me": async ({ user }) => [200, { user }],
  "GET /notes/*": async ({ user, id }) => {
    if (!has("cache") || !cache.has(id)) cache.set(id, await noteOf(user, id, has("read")));
    return [200, cache.get(id)];
  },
  "GET /costs/*": async ({ user, id }) => [200, { cents: 3 * (await noteOf(user, id, has("cost"))).words }],
  "POST /remarks": async ({ user, note, text }) => {
    if (!has("remark")) await noteOf(user, note);
    await sql("INSERT INTO remarks (note_id, text) VALUES ($1, $2)", note, text);
    return [201, {}];
  },
  "PUT /notes/*": async ({ user, id, title }) => {
    if (!has("check-late")) await noteOf(user, id);
    await sql("UPDATE notes SET title = $2 WHERE id = $1", id, title);
    if (has("check-late")) await noteOf(user, id);
    await sql("INSERT INTO audit VALUES ($1, 'renamed')", id);
    return [200, { title }];
  },
  "DELETE /notes/*": async ({ user, id }) => {
    await sql(`DELETE FROM notes WHERE id = $1 AND (owner = $2 OR ${has("delete")})`, id, user);
    return [204];
  },
};

async function answer(request) {
  const body = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
  const [, kind, id] = request.url.split("/");
  if (kind !== "sessions" && kind !== "users")
    return routes[`${request.method} /${kind}${id ? "/*" : ""}`]({ ...body, id, user: await userOf(request.headers) });
  const [token, csrf] = [randomUUID(), randomUUID()];
  await sql("INSERT INTO sessions VALUES ($1, $2)", token, body.user);
  return [
    201,
    { token, csrf, formCsrf: `for-${body.user}` },
    has("cookie") && { "set-cookie": [`sid=${token}; Path=/`, `csrf=${csrf}; Path=/`] },
  ];
}

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  await pool.end();
} else {
  createServer(async (request, response) => {
    const [status, body, headers] = await answer(request).catch((error) => [
      error.status ?? 503,
      { error: "refused", ...error.more },
    ]);
    const [type, text] = typeof body === "string" ? ["text/html", body] : ["application/json", JSON.stringify(body)];
    response.writeHead(status, { "content-type": type, ...headers }).end(text);
  }).listen(process.env.PORT);
}
