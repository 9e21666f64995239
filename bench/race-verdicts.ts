/** Whether the same schedules give the same verdicts each time, while other processes keep every core busy. */
import { spawn } from "node:child_process";
import { availableParallelism } from "node:os";
import { groupBy } from "../src/util/group.js";
import { table } from "./support/figures.js";
import { exploredService, exploreWith } from "./support/service.js";

const RUNS = 100;

export async function run(): Promise<void> {
  // A mutex in the process, an advisory lock, and a lost update.
  using folder = exploredService("market", "coupon", "join", "stock");
  const spinners = Array.from({ length: availableParallelism() }, () => spawn(process.execPath, ["-e", "for (;;);"]));
  const verdicts: string[] = [];
  try {
    for (let count = 0; count < RUNS; count++) {
      const { explored = [] } = await exploreWith("mutex,stock", folder.path);
      verdicts.push(
        ...explored.flatMap(({ route, others = [] }) =>
          others.map(({ name, verdict, text }) => [route, name, verdict, text].join("\t")),
        ),
      );
    }
  } finally {
    for (const spinner of spinners) spinner.kill();
  }
  const rows = [...groupBy(verdicts, (line) => line)].map(([line, { length }]) => [
    ...line.split("\t"),
    String(length),
  ]);
  table(`Verdicts in ${RUNS} runs`, [["Request", "Schedule", "Verdict", "Answers", "Runs"], ...rows]);
}
