import type { Report } from "../../src/model/report.js";
import { Sandbox } from "../support/cli.js";

export const DRILL = "orders.drill.yaml";

/** A copy of the system, on one of its queues. `run` takes the changes that are made to it, and the command. */
export function system(QUEUE: "bullmq" | "pg-boss" | "table" | "list") {
  const sandbox = new Sandbox().copy(import.meta.dirname, "system").link("pg", "ioredis", "bullmq", "pg-boss");
  return { sandbox, run: (CHANGES: string, ...args: string[]) => sandbox.report(args, { QUEUE, CHANGES }) };
}

/** A copy of the system whose worker has two queues. */
export function loops() {
  const sandbox = new Sandbox().copy(import.meta.dirname, "loops").link("ioredis");
  return { sandbox, run: (CHANGES: string, ...args: string[]) => sandbox.report(args, { CHANGES }) };
}

export function messagesOf({ findings, error }: Report) {
  return [...findings.map(({ rule, message }) => `${rule}: ${message}`), ...(error ? [error.message] : [])];
}
