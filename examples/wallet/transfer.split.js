/**
 * Each statement commits by itself, so a failure between them loses the money.
 * @param {import("pg").Pool} pool
 * @param {{ from?: unknown, to?: unknown, amount?: unknown }} order
 * @returns {Promise<void>}
 */
export async function transfer(pool, { from, to, amount }) {
  await pool.query("UPDATE wallets SET balance = balance - $2 WHERE owner = $1", [from, amount]);
  await pool.query("UPDATE wallets SET balance = balance + $2 WHERE owner = $1", [to, amount]);
}
