import { drizzle } from "drizzle-orm/node-postgres";
import { integer, pgTable, serial, text } from "drizzle-orm/pg-core";
import pg from "pg";

export const plans = pgTable("plans", {
  name: text("name").primaryKey(),
  seats: integer("seats").notNull(),
});

export const accounts = pgTable("accounts", {
  id: serial("id").primaryKey(),
  email: text("email").notNull(),
  plan: text("plan").notNull(),
});

export const projects = pgTable("projects", {
  id: serial("id").primaryKey(),
  accountId: integer("account_id").notNull(),
  name: text("name").notNull(),
});

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
// Without a listener, an idle connection that is lost ends the process.
pool.on("error", (error) => console.error(`idle connection lost: ${error.message}`));

export const db = drizzle(pool);
