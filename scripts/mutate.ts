/**
 * `npx tsx scripts/mutate.ts [AREA...] [--again]`: how many small changes to the verdicts and to the guard's policy
 * the unit tests notice. It prints each change that they miss. `--again` is for while tests are added: it keeps
 * the last run's kills, and tries the rest only on test files that have changed.
 *
 * Stryker makes the mutants, and they are switched on in a copy in memory. Its own runner loads the tests anew for each
 * one, which takes hours.
 */
import { join } from "node:path";
import { parseArgs } from "node:util";
import { globSync } from "tinyglobby";
import { installPeers } from "../bench/support/peers.js";
import { AREAS } from "./mutate/areas.js";
import { instrument } from "./mutate/instrument.js";
import { memoryIn } from "./mutate/memory.js";
import { fateOf, survey } from "./mutate/trial.js";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { again: { type: "boolean" } } });
const unknown = positionals.find((name) => !Object.hasOwn(AREAS, name));
if (unknown) {
  console.error(`There is no area "${unknown}". Choose from: ${Object.keys(AREAS).join(", ")}.`);
  process.exit(2);
}

const cache = installPeers("mutate", ["@stryker-mutator/instrumenter@9.6.1"]);
const rows: Record<string, Record<string, number>> = {};

for (const [name, { mutated, tests }] of Object.entries(AREAS)) {
  if (positionals.length > 0 && !positionals.includes(name)) continue;
  const memory = memoryIn(join(cache, `${name}.txt`), !!values.again);
  const { sources, mutants } = await instrument(cache, globSync(mutated).sort());
  const suites = await survey(globSync([`test/verdicts/${name}/*.test.ts`, ...tests]).sort(), sources);
  const counts = { mutants: mutants.length, killed: 0, survived: 0, uncovered: 0 };
  for (const mutant of mutants) {
    const fate = await fateOf(mutant, suites, memory);
    counts[fate]++;
    if (fate !== "killed") console.log(`${fate} ${mutant.description}`);
  }
  console.log(`${name}: ${counts.killed} of ${counts.mutants} killed`);
  rows[name] = counts;
}
console.table(rows);
