/** Repeats a write, and counts the calls of a request that reads its rows afterwards. */
import { passes } from "../../criteria/answers.js";
import { routeOf } from "../../effects/places.js";
import { bareName, isRow } from "../../explore/excuses.js";
import { findsRows, grownCalls, isUnrecorded, STRIDE } from "../../explore/growth.js";
import { canBeSentAt, namesSentBy, touches } from "../../explore/names-used.js";
import { isRead, operationOf } from "../../explore/operation.js";
import type { IsFirst } from "../../explore/plan-trials.js";
import type { Config } from "../../model/config.js";
import type { SeenCall } from "../../model/explore.js";
import type { GrowthProof } from "../../model/other-trial.js";
import { Checkpoint } from "./checkpoint.js";
import { SingleTrial, settleTrial } from "./errand.js";
import { makersOf } from "./makers.js";
import { Repeater } from "./repeater.js";
import { Round, type Spot } from "./round.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

/** Whether the write makes something that the read may show. Of a store whose rows are not seen, any write may. */
function feeds({ clean, isRestorable }: Stop, read: Stop): boolean {
  const tables = clean.effects.filter(isRow).flatMap((effect) => (effect.kind === "added" ? bareName(effect) : []));
  const isUnseen = !isRestorable && clean.effects.length === 0;
  return passes(clean.exchange.answer) && read.clean.calls.some((call) => isUnseen || touches(call, tables));
}

type Counted = Pick<SeenCall, "dependency" | "call" | "gist">;

/** Those of the calls of which a recording would tell. */
function pinnable<Call extends Counted>(calls: Call[], { dependencies }: Config): Call[] {
  const isInPostgres = ({ dependency }: Call): boolean =>
    dependencies.some(({ name, type }) => name === dependency && type === "postgres");
  return calls.filter((call) => findsRows(call) && isInPostgres(call));
}

/** A recording ends at the reply, so a write's loop after that could never be known as an old one. */
const beforeReply = (calls: SeenCall[]): SeenCall[] => calls.filter(({ afterReplyMs }) => afterReplyMs < 0);

/**
 * A write may well take its rows one by one, as a checkout does its cart's. That counts only where the recording has none
 * of the statements, so that the loop is new.
 */
function isNew(call: Counted, { step: { recorded }, isRestorable }: Stop): boolean {
  return isRestorable && !!recorded?.queries?.length && isUnrecorded(call, recorded.queries);
}

export class GrowthTrial extends SingleTrial<"growth"> {
  private constructor(
    private readonly read: Stop,
    private readonly write: Stop,
    private readonly makers: Stop[],
    private readonly config: Config,
  ) {
    const name = `sent after ${2 * STRIDE} more of ${routeOf(write.step)}`;
    super(
      { kind: "growth", name },
      [read, write, ...makers].every(({ isRestorable }) => isRestorable),
    );
  }

  static plan(read: Stop, survey: Survey, config: Config, isFirst: IsFirst): GrowthTrial[] {
    const { path, stops } = survey;
    const mayGrow = isRead(read) || pinnable(beforeReply(read.clean.calls), config).some((call) => isNew(call, read));
    if (!passes(read.clean.exchange.answer) || !mayGrow) return [];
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
      .map((write) => new GrowthTrial(read, write, makersOf(write, survey, namesSentBy(read.step)), config));
  }

  protected describe({ calls: [first] }: GrowthProof): string {
    return `${first?.call} was sent ${first?.counts.join(", then ")} times`;
  }

  protected attempt(spot: Spot, spoil: () => void): Promise<GrowthProof | undefined> {
    const onlyReads = isRead(this.read);
    const { trial } = this;
    return Round.play({ ...spot, lingerMs: Math.max(spot.lingerMs, this.write.lingerMs) }, async (round) => {
      const ways = [[this.write], ...(this.makers.length > 0 ? [[...this.makers, this.write]] : [])];
      const repeaters = ways.map((writes) => new Repeater(writes, this.read, round, spoil));
      const sends: SeenCall[][] = [];
      for (let nth = 0; nth <= 2 * STRIDE; nth++) {
        while (nth > 0 && repeaters[0] && !(await repeaters[0].repeat(nth, spot.caller.fork()))) repeaters.shift();
        if (repeaters.length === 0)
          return settleTrial(trial, "not tried", "the write adds no more rows when it is repeated");
        if (nth % STRIDE !== 0) continue;
        const checkpoint = onlyReads ? undefined : await Checkpoint.take(spot.session.world);
        const { exchange, calls } = await round.sendOther(this.read.step);
        if (exchange.answer.status === null || exchange.answer.status === 429) spoil();
        if (checkpoint && !(await checkpoint.restore())) {
          spoil();
          return settleTrial(trial, "not tried", "the request cannot be undone");
        }
        if (!passes(exchange.answer))
          return settleTrial(trial, "not tried", "it is refused once the write has been repeated");
        sends.push(onlyReads ? calls : beforeReply(calls));
      }
      const calls = onlyReads ? grownCalls(sends) : pinnable(grownCalls(sends), this.config);
      trial.isSuspect = calls.length > 0 && (onlyReads || calls.every((call) => isNew(call, this.read)));
      if (trial.isSuspect) return { write: this.write.step, stride: STRIDE, calls };
      return settleTrial(trial, "passed", `its calls numbered ${sends.map(({ length }) => length).join(", then ")}`);
    });
  }
}
