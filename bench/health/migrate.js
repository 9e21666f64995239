import pg from "pg";

const client = new pg.Client(process.env.DATABASE_URL);
await client.connect();
await client.query("CREATE TABLE orders (id serial PRIMARY KEY)");
await client.end();
