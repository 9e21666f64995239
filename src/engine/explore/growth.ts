/** Repeats a write, and counts the calls of a read that comes after it. */
import { passes } from "../../criteria/answers.js";
import { countOf, routeOf } from "../../effects/places.js";
import { bareName, isRow } from "../../explore/excuses.js";
import { grownCalls, STRIDE, type Variation, variationsOf } from "../../explore/growth.js";
import { canBeSentAt, touches } from "../../explore/names-used.js";
import { isRead, operationOf } from "../../explore/operation.js";
import type { IsFirst } from "../../explore/plan-trials.js";
import type { Reading, SeenCall } from "../../model/explore.js";
import type { GrowthProof } from "../../model/other-trial.js";
import { SingleTrial, settleTrial } from "./errand.js";
import { Round, type Spot } from "./round.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

const rowsAdded = ({ effects }: Reading): number => countOf(effects.filter(({ kind }) => kind === "added"));

/** Whether the write makes something that the read may show. Of a store whose rows are not seen, any write may. */
function feeds({ clean, isRestorable }: Stop, read: Stop): boolean {
  const tables = clean.effects.filter(isRow).flatMap((effect) => (effect.kind === "added" ? bareName(effect) : []));
  const isUnseen = !isRestorable && clean.effects.length === 0;
  return passes(clean.exchange.answer) && read.clean.calls.some((call) => isUnseen || touches(call, tables));
}

export class GrowthTrial extends SingleTrial<"growth"> {
  private constructor(
    private readonly read: Stop,
    private readonly write: Stop,
  ) {
    const name = `sent after ${2 * STRIDE} more of ${routeOf(write.step)}`;
    super({ kind: "growth", name }, read.isRestorable && write.isRestorable);
  }

  static plan(read: Stop, { path, stops }: Survey, isFirst: IsFirst): GrowthTrial[] {
    if (!isRead(read) || !passes(read.clean.exchange.answer)) return [];
    const writes = stops.filter(
      (write) =>
        write.position < read.position &&
        !isRead(write) &&
        feeds(write, read) &&
        canBeSentAt(path, read.position, write.position, write.step),
    );
    const isOwn = ({ position }: Stop): boolean =>
      path.steps[position]?.scenario === path.steps[read.position]?.scenario;
    return writes
      .toReversed()
      .filter((write) => isFirst("growth", operationOf(read.step), operationOf(write.step), String(isOwn(write))))
      .filter(
        (write, _, all) =>
          isOwn(write) || !all.some((other) => isOwn(other) && operationOf(other.step) === operationOf(write.step)),
      )
      .map((write) => new GrowthTrial(read, write));
  }

  protected describe({ calls: [first] }: GrowthProof): string {
    return `${first?.call} was sent ${first?.counts.join(", then ")} times`;
  }

  protected attempt(spot: Spot, spoil: () => void): Promise<GrowthProof | undefined> {
    const { trial } = this;
    return Round.play({ ...spot, lingerMs: Math.max(spot.lingerMs, this.write.lingerMs) }, async (round) => {
      const variations = variationsOf(this.write.step);
      let rows = 0;
      const addsRow = async (variation: Variation, nth: number): Promise<boolean> => {
        const { answer } = (await round.sendOther(variation(nth))).exchange;
        if (answer.status === null || answer.status === 429) spoil();
        const before = rows;
        rows = rowsAdded(await round.read());
        return passes(answer) && (rows > before || rowsAdded(this.write.clean) === 0);
      };
      const sends: SeenCall[][] = [];
      for (let nth = 0; nth <= 2 * STRIDE; nth++) {
        while (nth > 0 && variations[0] && !(await addsRow(variations[0], nth))) variations.shift();
        if (variations.length === 0)
          return settleTrial(trial, "not tried", "the write adds no more rows when it is repeated");
        if (nth % STRIDE !== 0) continue;
        const { exchange, calls } = await round.sendOther(this.read.step);
        if (!passes(exchange.answer))
          return settleTrial(trial, "not tried", "the read is refused once the write has been repeated");
        sends.push(calls);
        rows = rowsAdded(await round.read());
      }
      const calls = grownCalls(sends);
      trial.isSuspect = calls.length > 0;
      if (calls.length > 0) return { write: this.write.step, stride: STRIDE, calls };
      return settleTrial(trial, "passed", `its calls numbered ${sends.map(({ length }) => length).join(", then ")}`);
    });
  }
}
