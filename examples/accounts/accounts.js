import { eq } from "drizzle-orm";
import { accounts, db, plans, projects } from "./db.js";

/** @typedef {{ status: number, body: unknown }} Reply */

/**
 * @param {string} email
 * @returns {Promise<Reply>}
 */
export async function findAccount(email) {
  const [account] = await db.select().from(accounts).where(eq(accounts.email, email));
  if (!account) return { status: 404, body: { error: "no account has that email" } };
  const owned = await db.select().from(projects).where(eq(projects.accountId, account.id)).orderBy(projects.name);
  return { status: 200, body: { ...account, projects: owned.map(({ name }) => name) } };
}

/**
 * @param {unknown} email
 * @returns {Promise<Reply>}
 */
export async function createAccount(email) {
  if (typeof email !== "string") return { status: 400, body: { error: "email must be a string" } };
  const [account] = await db.insert(accounts).values({ email, plan: "free" }).onConflictDoNothing().returning();
  return account ? { status: 201, body: account } : { status: 409, body: { error: "that email is taken" } };
}

/** @returns {Promise<Reply>} */
export async function listPlans() {
  return { status: 200, body: await db.select().from(plans).orderBy(plans.seats) };
}
