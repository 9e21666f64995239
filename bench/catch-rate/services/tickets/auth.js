import { createHash, randomBytes } from "node:crypto";
import { query } from "./db.js";
import { HttpError } from "./http.js";

/** @returns {string} */
export function newToken() {
  return randomBytes(32).toString("hex");
}

/**
 * Only the hash is stored, so a copy of the database signs nobody in.
 * @param {string} token
 * @returns {string}
 */
export function hashToken(token) {
  return createHash("sha256").update(token).digest("hex");
}

/** @param {import("./http.js").Request} req @returns {Promise<string>} The caller's user id. */
export async function authenticate(req) {
  const token = /^Bearer (\S+)$/i.exec(req.headers.authorization ?? "")?.[1];
  const [user] = token ? await query("SELECT id FROM users WHERE token_hash = $1", [hashToken(token)]) : [];
  if (!user) throw new HttpError(401, "unauthorized", "A valid bearer token is required.");
  return user.id;
}
