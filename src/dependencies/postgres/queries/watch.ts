import type { Query } from "../../../model/query.js";
import { type LimitSize, limitSizeOf } from "../../../util/sql/limits.js";
import type { ExecutionToPlan, Verdict } from "../planner/planner.js";

/** Executions of one shape that are planned, each with values of another kind. */
const SAMPLES_PER_SHAPE = 16;

/** Characters and bytes that one watch keeps. */
const CAPACITY = 8_000_000;

const WORST_FIRST = ["unindexed", "unknown", "indexed"];

const WIDEST_FIRST: LimitSize[] = ["all", "n", "1"];

interface Seen {
  count: number;
  /** A verdict stands in for a sample that needs no plan. */
  samples: Map<string, ExecutionToPlan | Verdict>;
}

function sizeOf(sample: ExecutionToPlan | Verdict): number {
  return "sql" in sample ? sample.values.reduce((sum, value) => sum + (value?.length ?? 0), sample.sql.length) : 0;
}

/** The statements sent between two moments, by shape. */
export class Watch {
  readonly #shapes = new Map<string, Seen>();
  #size = 0;

  /** Executions with the same shape and `key` are taken to have the same plan. */
  add(shape: string, key: string, sample: ExecutionToPlan | Verdict): void {
    const seen = this.#shapes.get(shape) ?? { count: 0, samples: new Map() };
    seen.count++;
    if (seen.samples.has(key) || seen.samples.size >= SAMPLES_PER_SHAPE) return;
    if (this.#size > CAPACITY) {
      this.addUnreadable("the step sent too many different statements");
      return;
    }
    this.#size += shape.length + key.length + sizeOf(sample);
    this.#shapes.set(shape, seen);
    seen.samples.set(key, sample);
  }

  /** What went unread is listed too, so that nobody takes the rest for all there was. */
  addUnreadable(reason: string): void {
    const verdict: Verdict = { verdict: "unknown", scans: [], reason };
    this.#shapes.set("(unread statements)", { count: 1, samples: new Map([["", verdict]]) });
  }

  /** A shape gets the worst verdict and the widest limit among its samples. One that reads no table of the user's is left out. */
  async judge(
    dependency: string,
    plan: (key: string, sample: ExecutionToPlan) => Promise<Verdict | undefined>,
  ): Promise<Query[]> {
    const queries: Query[] = [];
    for (const [sql, { count, samples }] of this.#shapes) {
      const verdicts = await Promise.all(
        [...samples].map(([key, sample]) => ("sql" in sample ? plan(sql + key, sample) : sample)),
      );
      const [worst] = WORST_FIRST.flatMap((kind) => verdicts.find((verdict) => verdict?.verdict === kind) ?? []);
      if (!worst) continue;
      const sizes = [...samples.values()].map((one) => ("sql" in one ? limitSizeOf(one.sql, one.values) : undefined));
      const limitSize = WIDEST_FIRST.find((size) => sizes.includes(size));
      const widest = limitSize && verdicts[sizes.indexOf(limitSize)];
      const bounds = widest && {
        limitSize: widest.limitSize ?? limitSize,
        isBounded: widest.isBounded,
        lookUps: widest.lookUps,
      };
      queries.push({ dependency, sql, count, ...worst, ...bounds });
    }
    return queries;
  }
}
