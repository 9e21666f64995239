/** The whole gate on the catch-rate benchmark's ticket service, for a branch with a migration to rehearse. */
import { checkOut, findChanges } from "./catch-rate/changes.js";
import { range, table } from "./support/figures.js";
import { cells, summary, type Timing, timeFiredrill } from "./support/timing.js";

const RUNS = 3;

export async function run(): Promise<void> {
  const rows = [["Change", "Time", "Memory", "Range"]];
  for (const { id, service, patch } of findChanges(["tickets/honest/time-of-payment"])) {
    using versions = checkOut(service, patch);
    const timings: Timing[] = [];
    while (timings.length < RUNS) timings.push(await timeFiredrill(["verify", "--base", "HEAD"], versions.branch));
    rows.push([
      id,
      ...cells(summary(timings)),
      `${range(
        timings.map(({ ms }) => ms / 1000),
        1,
      )} s`,
    ]);
  }
  table(`verify --base, with explore and upgrade, on 11 routes and 18 scenarios (median of ${RUNS})`, rows);
}
