import { hashToken, newToken } from "../auth.js";
import { query } from "../db.js";
import { HttpError } from "../http.js";
import { invalid, text } from "../input.js";

/** @type {import("../http.js").Handler} */
export async function signUp(req, res) {
  const name = text(req.body?.name, "name");
  const email = text(req.body?.email, "email").toLowerCase();
  if (!/^[^@\s]+@[^@\s]+$/.test(email)) throw invalid("email", "an email address");

  const token = newToken();
  const [user] = await query(
    `INSERT INTO users (email, name, token_hash) VALUES ($1, $2, $3)
     ON CONFLICT (email) DO NOTHING RETURNING id, email, name`,
    [email, name, hashToken(token)],
  );
  if (!user) throw new HttpError(409, "email_taken", "This email address has an account.");
  res.status(201).json({ ...user, token });
}
