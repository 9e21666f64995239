/** What a step needs of the GitHub Actions runner. The action runs from its checkout, so it imports no package. */
import { appendFileSync } from "node:fs";

/** @param {string} name @returns {string} */
export function input(name) {
  return (process.env[`INPUT_${name}`] ?? "").trim();
}

/** @param {string} name A variable that the runner always sets. @returns {string} */
export function variable(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This script runs as a step of the GitHub Action.`);
  return value;
}

/** @param {string} name @param {string | number} value @returns {void} */
export function setOutput(name, value) {
  appendFileSync(variable("GITHUB_OUTPUT"), `${name}=${String(value).replace(/[\r\n]/g, " ")}\n`);
}

/** @param {"error" | "warning" | "notice"} level @param {unknown} message @returns {void} */
export function annotate(level, message) {
  const text = message instanceof Error ? message.message : String(message);
  console.log(`::${level} title=firedrill::${text.replace(/[%\r\n]/g, encodeURIComponent)}`);
}
