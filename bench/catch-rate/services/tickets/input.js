import { HttpError } from "./http.js";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const UTC_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,3})?Z$/;
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

/** @param {string} field @param {string} expected @returns {HttpError} */
export function invalid(field, expected) {
  return new HttpError(400, "invalid_input", `${field} must be ${expected}.`);
}

/** @param {unknown} value @param {string} field @returns {string} */
export function text(value, field) {
  if (typeof value === "string" && value.trim() && value.length <= 200 && !UNPRINTABLE.test(value)) return value.trim();
  throw invalid(field, "a line of 1 to 200 characters");
}

/** @param {unknown} value @param {string} field @param {number} min @param {number} max @returns {number} */
export function integer(value, field, min, max) {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  throw invalid(field, `a whole number from ${min} to ${max}`);
}

/** @param {unknown} value @param {string} field @returns {string} */
export function uuid(value, field) {
  if (typeof value === "string" && UUID.test(value)) return value.toLowerCase();
  throw invalid(field, "a UUID");
}

/** @param {unknown} value @param {string} field @returns {Date} */
export function futureTime(value, field) {
  if (typeof value === "string" && UTC_TIME.test(value)) {
    const time = new Date(value);
    // Date would turn 30 February into a day of March.
    if (time.getTime() > Date.now() && time.toISOString().startsWith(value.slice(0, 10))) return time;
  }
  throw invalid(field, "a future time in UTC, such as 2099-05-01T19:30:00Z");
}
