/** Posts and likes. Each of CHANGES takes a condition out of a WHERE. */
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
const sql = async (text, ...values) => (await pool.query(text, values)).rows[0] ?? {};
const unless = (change, condition) => `(${condition} OR ${process.env.CHANGES === change})`;

async function pinOnly({ user, id }) {
  return sql("UPDATE posts SET is_pinned = (id = $1) WHERE author = $2", id, user);
}

const routes = {
  async "POST /posts"({ user, title }) {
    const post = await sql("INSERT INTO posts (author, title) VALUES ($1, $2) RETURNING id", user, title);
    await pinOnly({ user, id: post.id });
    return post;
  },
  "PUT /posts/*": ({ user, id, title }) =>
    sql(`UPDATE posts SET title = $3 WHERE ${unless("edit", "id = $1")} AND author = $2`, id, user, title),
  "POST /hidden/*": ({ user, id }) =>
    sql(`UPDATE posts SET hidden_at = clock_timestamp() WHERE ${unless("hide", "id = $1")} AND author = $2`, id, user),
  "POST /pins/*": pinOnly,
  // Anybody may delete a post, and everybody's likes go with it.
  "DELETE /posts/*": ({ id }) => sql(`DELETE FROM posts WHERE ${unless("delete", "id = $1")}`, id),
  "POST /likes/*": ({ user, id }) => sql("INSERT INTO likes VALUES ($1, $2)", id, user),
  "DELETE /likes/*": ({ user, id }) =>
    sql(`DELETE FROM likes WHERE ${unless("post", "post_id = $1")} AND ${unless("fan", "fan = $2")}`, id, user),
  // Labels are the post's, whoever added them.
  "POST /labels/*": ({ id, title }) => sql("INSERT INTO labels VALUES ($1, $2) ON CONFLICT DO NOTHING", id, title),
  "DELETE /labels/*": ({ id }) => sql("DELETE FROM labels WHERE post_id = $1", id),
  async "POST /archive/*"({ id }) {
    await sql("UPDATE posts SET hidden_at = now() WHERE id = $1", id);
    return sql("DELETE FROM likes WHERE post_id = $1", id);
  },
  "POST /login": () => ({}),
  "POST /basket": ({ user, sku }) =>
    sql("INSERT INTO basket (owner, sku) VALUES ($1, $2) RETURNING owner AS basket", user, sku),
  "DELETE /basket/*": ({ id }) => sql("DELETE FROM basket WHERE owner = $1", id),
  "POST /resets": ({ user }) => sql("INSERT INTO reset_tokens (owner) VALUES ($1) RETURNING id", user),
  "POST /resets/*": ({ user }) => sql("DELETE FROM reset_tokens WHERE owner = $1", user),
};

if (process.argv[2] === "migrate") {
  await pool.query(readFileSync("schema.sql", "utf8"));
  await pool.end();
} else {
  createServer(async (request, response) => {
    const body = JSON.parse(String(Buffer.concat(await request.toArray())) || "{}");
    const [, kind, id] = request.url.split("/");
    const route = routes[`${request.method} /${kind}${id ? "/*" : ""}`];
    const user = request.headers.cookie?.replace("user=", "") ?? request.headers.authorization;
    if (kind === "login") response.setHeader("set-cookie", `user=${user}`);
    const json = await route?.({ ...body, id, user });
    response.writeHead(json ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(json ?? {}));
  }).listen(process.env.PORT);
}
