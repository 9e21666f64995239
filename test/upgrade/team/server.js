import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import pg from "pg";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL }).on("error", () => {});

const routes = {
  async "POST /users"(request) {
    const { email, name } = await json(request);
    const sql = "INSERT INTO users (email, name) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id, name, role";
    const [user] = (await pool.query(sql, [email, name])).rows;
    return user ? [201, user] : [409, { error: "taken" }];
  },
  async "POST /logins"(request) {
    const { email } = await json(request);
    const [user] = (await pool.query("SELECT id FROM users WHERE email = $1", [email])).rows;
    await pool.query("INSERT INTO logins (user_id, source) VALUES ($1, 'web')", [user.id]).catch(() => {});
    return [200, { ok: true }];
  },
};

createServer(async (request, response) => {
  const [status, body] = await routes[`${request.method} ${request.url}`](request).catch(() => [
    500,
    { error: "failed" },
  ]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}).listen(process.env.PORT);
