import { createServer } from "node:http";
import { createHealth, postgresCheck } from "firedrill/health";
import pg from "pg";

const url = process.env.DATABASE_URL;
const pool = new pg.Pool({ connectionString: url }).on("error", () => {});
const health = createHealth({ checks: { db: postgresCheck({ pool, connect: () => new pg.Client(url) }) } });

createServer((request, response) => health.handle(request, response) || response.end()).listen(
  Number(process.env.PORT),
  "127.0.0.1",
);
