/** A full audit of the honest example, beside the same cells one after another. */
import { join } from "node:path";
import type { Report } from "../src/model/report.js";
import { table } from "./support/figures.js";
import { cells, REPOSITORY, repeat, timeFiredrill } from "./support/timing.js";

export async function run(): Promise<void> {
  const project = join(REPOSITORY, "examples/orders");
  const serial = await timeFiredrill(["audit", "--strict", "--json", "--jobs", "1"], project);
  const { matrix = [] }: Report = JSON.parse(serial.stdout);
  table(`audit --strict of examples/orders: 3 dependencies, ${matrix.length} cells`, [
    ["Worlds", "Time", "Memory"],
    ["Overlapping (median of 3)", ...cells(await repeat(3, () => timeFiredrill(["audit", "--strict"], project)))],
    ["One at a time", ...cells(serial)],
  ]);
}
