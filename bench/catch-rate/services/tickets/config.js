/**
 * Reads an environment variable that has no sensible default.
 * @param {"PORT" | "DATABASE_URL" | "REDIS_URL" | "PAYMENTS_URL"} name
 * @returns {string}
 */
export function setting(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}
