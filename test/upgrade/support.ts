import type { Report } from "../../src/model/report.js";
import { commit, git } from "../report/runner.js";
import { Sandbox } from "../support/cli.js";

/** A copy of the service in that folder, which is not in git yet. */
export function copyOf(service = "team") {
  const sandbox = new Sandbox({ ".gitignore": "node_modules\n.env\ndist\n" });
  return sandbox.copy(import.meta.dirname, service).link("pg");
}

/** Makes what is there the base. */
export function merge(sandbox: Sandbox) {
  git(sandbox.root, "init", "-b", "main");
  commit(sandbox.root, {});
  return sandbox;
}

export function withMigration(sql: string, sandbox = merge(copyOf())) {
  return sandbox.write({ "migrations/002_change.sql": sql });
}

export function upgrade(sandbox: Sandbox, env: NodeJS.ProcessEnv = {}) {
  return sandbox.report(["verify", "--base", "main", "--upgrade"], env);
}

/** A line for each finding, and for the error if there is one. */
export function found({ findings, error }: Report) {
  const lines = findings.map(({ rule, severity, atStake = [] }) =>
    [rule, severity === "warning" ? "(warning)" : [], atStake].flat().join(" "),
  );
  return [...lines, ...(error ? [error.message] : [])];
}

export const notesOf = ({ notes }: Report) => notes.map(({ message }) => message).join("\n");
