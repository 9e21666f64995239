import { parse } from "yaml";
import type { Report } from "../../src/model/report.js";
import { Sandbox } from "../support/cli.js";

export const DRILL = "shop.drill.yaml";

/** A copy of the shop, which has not been recorded. */
export function shop(files: Record<string, string> = {}) {
  return new Sandbox()
    .copy(import.meta.dirname, "shop")
    .write(files)
    .link("pg");
}

/** What each request of the first scenario has under `recorded`. */
export function recordings(sandbox: Sandbox, file = DRILL) {
  return parse(sandbox.read(file)).scenarios[0].steps.map((step) => step.recorded);
}

export function errorsOf({ findings, error }: Report) {
  const errors = findings.filter(({ severity }) => severity === "error");
  return [...errors.map(({ rule, message }) => `${rule}: ${message}`), ...(error ? [error.message] : [])];
}

export function notesOf({ notes }: Report, about = /effects/i) {
  return notes.map(({ message }) => message).filter((message) => about.test(message));
}

/** Records with these changes made to the shop, and fails the test unless that passes. */
export async function record(sandbox: Sandbox, CHANGES = "") {
  const report = await sandbox.report(["record"], { CHANGES });
  if (!report.ok) throw new Error(errorsOf(report).join("\n"));
  return report;
}

export function verify(sandbox: Sandbox, CHANGES = "", ...flags: string[]) {
  return sandbox.report(["verify", ...flags], { CHANGES });
}

/** A name as a drill writes it. */
export const named = (name: string) => `\${{ ${name} }}`;
