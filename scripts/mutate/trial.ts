/** Learns which tests reach each mutant, and then runs those with it switched on. */
import { readFileSync } from "node:fs";
import type { Mutant } from "./instrument.js";
import { loaderOf, type Test } from "./load.js";
import { digestOf, type Memory } from "./memory.js";

/** A test that passes this many switches, beyond ten times its usual number, is taken to be in an endless loop. */
const SPARE_STEPS = 200_000;

/** A test that passes more switches than this would take most of the time. */
const MOST_STEPS = 500_000;

const state = { active: undefined as string | undefined, steps: 0, limit: Infinity };

/** What Stryker's switches read and write. */
const switches = {
  mutantCoverage: { static: {} as Record<string, number>, perTest: {} },
  get activeMutant(): string {
    if (++state.steps > state.limit) throw new Error("The mutant does not end.");
    return state.active ?? "";
  },
};
Object.assign(globalThis, { __stryker__: switches });

interface Reach {
  /** How often it passes each mutant, and any switch at all. */
  ids: Map<string, number>;
  steps: number;
}

export interface Suite {
  digest: string;
  load(): Test[];
  loading: Reach;
  tests: (Test & Reach)[];
}

async function reachOf(run: () => unknown): Promise<Reach> {
  Object.assign(state, { active: undefined, steps: 0, limit: Infinity });
  switches.mutantCoverage.static = {};
  await run();
  return { ids: new Map(Object.entries(switches.mutantCoverage.static)), steps: state.steps };
}

/** Throws if a test fails with no mutant on, since it would then seem to kill them all. */
export async function survey(files: string[], sources: Map<string, string>): Promise<Suite[]> {
  const suites: Suite[] = [];
  for (const file of files) {
    const load = await loaderOf(file, sources);
    if (!load) continue;
    const suite: Suite = {
      digest: digestOf(readFileSync(file, "utf8")),
      load,
      loading: await reachOf(load),
      tests: [],
    };
    for (const test of load()) {
      try {
        const reach = await reachOf(test.run);
        const isLong = reach.steps > MOST_STEPS;
        if (isLong) console.log(`left out as too long: ${file}: ${test.name}`);
        suite.tests.push({ ...test, ...reach, ...(isLong && { ids: new Map() }) });
      } catch (cause) {
        throw new Error(`${file}: "${test.name}" fails with no mutant on.`, { cause });
      }
    }
    suites.push(suite);
  }
  return suites;
}

async function fails(id: string | undefined, { steps }: Reach, run: () => unknown): Promise<boolean> {
  Object.assign(state, { active: id, steps: 0, limit: 10 * steps + SPARE_STEPS });
  try {
    await run();
    return false;
  } catch {
    return true;
  }
}

/** A mutant in a constant takes a new load. Any test that reaches its file may then show it. */
async function failsOnceLoaded({ id, siblings }: Mutant, { load, loading, tests }: Suite): Promise<boolean> {
  const related = [...tests.entries()].filter(([, { ids }]) => siblings.some((other) => ids.has(other)));
  const fresh: Test[] = [];
  if (related.length > 0 && (await fails(id, loading, () => fresh.push(...load())))) return true;
  for (const [index, reach] of related) if (await fails(id, reach, () => fresh[index]?.run())) return true;
  return false;
}

async function isKilled(mutant: Mutant, suites: Suite[]): Promise<boolean> {
  const { id } = mutant;
  const reaching = suites.flatMap(({ tests }) => tests.filter(({ ids }) => ids.has(id)));
  // The test that is most about this code is the likeliest to notice.
  const shareOf = ({ ids, steps }: Reach): number => (ids.get(id) ?? 0) / steps;
  for (const test of reaching.sort((a, b) => shareOf(b) - shareOf(a))) {
    if (!(await fails(id, test, test.run))) continue;
    if (await fails(undefined, test, test.run)) throw new Error(`"${test.name}" keeps what a mutant did in it.`);
    return true;
  }
  for (const suite of suites) if (suite.loading.ids.has(id) && (await failsOnceLoaded(mutant, suite))) return true;
  return false;
}

export async function fateOf(
  mutant: Mutant,
  suites: Suite[],
  memory: Memory,
): Promise<"killed" | "survived" | "uncovered"> {
  const { id, digest } = mutant;
  if (memory.has(`${digest} is killed`)) return "killed";
  const reaching = suites.filter(({ loading, tests }) => [loading, ...tests].some(({ ids }) => ids.has(id)));
  const untried = reaching.filter((suite) => !memory.has(`${digest} survives ${suite.digest}`));
  if (await isKilled(mutant, untried)) {
    memory.add(`${digest} is killed`);
    return "killed";
  }
  for (const suite of untried) memory.add(`${digest} survives ${suite.digest}`);
  return reaching.length > 0 ? "survived" : "uncovered";
}
