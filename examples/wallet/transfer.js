/**
 * Both statements count, or neither does.
 * @param {import("pg").Pool} pool
 * @param {{ from?: unknown, to?: unknown, amount?: unknown }} order
 * @returns {Promise<void>}
 */
export async function transfer(pool, { from, to, amount }) {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    await client.query("UPDATE wallets SET balance = balance - $2 WHERE owner = $1", [from, amount]);
    await client.query("UPDATE wallets SET balance = balance + $2 WHERE owner = $1", [to, amount]);
    await client.query("COMMIT");
    client.release();
  } catch (error) {
    // To drop the connection ends the transaction too, and cannot fail as a ROLLBACK can.
    client.release(true);
    throw error;
  }
}
