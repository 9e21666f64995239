/** How many harmful changes the gate stops, and how many honest ones, beside a plain replay in Newman. */
import { availableParallelism } from "node:os";
import { groupBy } from "../src/util/group.js";
import { createLimiter } from "../src/util/limiter.js";
import { type Change, checkOut, findChanges } from "./catch-rate/changes.js";
import { describeFailure, describeVerdict, runGate } from "./catch-rate/gate.js";
import { passesNewman } from "./catch-rate/newman.js";
import { Postgres } from "./catch-rate/rig/postgres.js";
import type { Service } from "./catch-rate/services.js";
import { table } from "./support/figures.js";

/** Whether each tool stopped it. */
interface Outcome {
  change: Change;
  firedrill: boolean;
  newman: boolean;
}

/** A tool that fails the released code would stop every change, and show nothing. */
async function requireReleasePasses(service: Service, postgres: Postgres): Promise<void> {
  using versions = checkOut(service);
  const report = await runGate(versions.branch);
  if (!report.ok) throw new Error(`The gate fails ${service.name} unchanged:\n${describeFailure(report)}`);
  if (!(await passesNewman(service, versions, postgres))) throw new Error(`Newman fails ${service.name} unchanged.`);
}

async function judge(change: Change, postgres: Postgres): Promise<Outcome> {
  using versions = checkOut(change.service, change.patch);
  const report = await runGate(versions.branch);
  const newman = !(await passesNewman(change.service, versions, postgres));
  console.log(`${change.id}: ${describeVerdict(report)}${newman ? " (Newman stops it)" : ""}`);
  if (change.kind === "honest" && !report.ok) console.log(describeFailure(report));
  // Any failure stops an honest change, but only a finding gets the credit for a harmful one.
  return { change, firedrill: change.kind === "honest" ? !report.ok : report.exitCode === 1, newman };
}

function row(title: string, outcomes: Outcome[]): string[] {
  const stoppedBy = (tool: "firedrill" | "newman"): number => outcomes.filter((outcome) => outcome[tool]).length;
  return [title, ...[outcomes.length, stoppedBy("firedrill"), stoppedBy("newman")].map(String)];
}

export async function run(only: string[]): Promise<void> {
  const changes = findChanges(only);
  await using postgres = await Postgres.start();
  // A gate spends much of its time waiting, and its verdict must hold on a busy machine.
  const limit = createLimiter(availableParallelism() + 1);
  const services = [...new Set(changes.map((change) => change.service))];
  await Promise.all(services.map((service) => requireReleasePasses(service, postgres)));
  const outcomes = await Promise.all(changes.map((change) => limit(() => judge(change, postgres))));

  const harmful = outcomes.filter(({ change }) => change.kind !== "honest");
  table("Changes stopped", [
    ["Kind", "Changes", "firedrill", "Newman"],
    ...[...groupBy(harmful, ({ change }) => change.kind)].map(([kind, some]) => row(kind, some)),
    row("All harmful", harmful),
    row(
      "Honest",
      outcomes.filter((outcome) => !harmful.includes(outcome)),
    ),
  ]);
}
