import pg from "pg";

const client = new pg.Client(process.env.DATABASE_URL);
await client.connect();
await client.query(`
  CREATE TABLE wallets (owner text PRIMARY KEY, balance integer NOT NULL CHECK (balance >= 0));
  INSERT INTO wallets VALUES ('payer', 500), ('payee', 0);
`);
await client.end();
