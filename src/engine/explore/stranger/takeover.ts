/** Has the stranger ask for what the owner has just made, in the same words. */
import { randomUUID } from "node:crypto";
import { passes } from "../../../criteria/answers.js";
import { stepsBefore, withNamesFilled } from "../../../explore/names-used.js";
import { hasOwnCredentials, isSignedIn } from "../../../explore/stranger/credentials.js";
import { namedVars } from "../../../explore/stranger/naming.js";
import { ownedRows, takenIn } from "../../../explore/stranger/takeover.js";
import type { Config } from "../../../model/config.js";
import type { TakeoverProof } from "../../../model/other-trial.js";
import { describeAnswer } from "../../../util/http.js";
import { Checkpoint } from "../checkpoint.js";
import { SingleTrial, settleTrial } from "../errand.js";
import { Round, type Spot } from "../round.js";
import type { Survey } from "../survey.js";
import type { Stop } from "../visit.js";
import { Sender } from "./sender.js";

export class TakeoverTrial extends SingleTrial<"takeover"> {
  private constructor(
    private readonly stop: Stop,
    private readonly stranger: NonNullable<Config["stranger"]>,
    /** Whether it names something of the owner's, from which the stranger is to be kept out. */
    private readonly isNaming: boolean,
  ) {
    super({ kind: "takeover", name: "sent by a stranger after the owner" }, stop.isRestorable);
  }

  static plan(stop: Stop, { path }: Survey, { stranger }: Config): TakeoverTrial[] {
    const { request, answer } = stop.clean.exchange;
    if (!stranger || !isSignedIn(request.headers, Object.keys(stranger.headers))) return [];
    const isMaking = passes(answer) && !hasOwnCredentials(stop.step) && ownedRows(stop.clean).length > 0;
    const named = namedVars(stop.step, stepsBefore(path, stop.position), Object.keys(stranger.headers));
    return isMaking ? [new TakeoverTrial(stop, stranger, named.length > 0)] : [];
  }

  protected describe({ exchange }: TakeoverProof): string {
    return describeAnswer(exchange.answer);
  }

  protected async attempt(spot: Spot, spoil: () => void): Promise<TakeoverProof | undefined> {
    const { stop, trial } = this;
    const alone = new Sender(spot, stop, this.stranger, spoil);
    if (alone.isStrangerTheOwner) return settleTrial(trial, "not tried", "the drill itself sends it as the stranger");
    const uuid = randomUUID();
    const step = withNamesFilled(stop.step, (name) => (name === "uuid" ? uuid : undefined));
    const owned = await Round.play(spot, async (round) => {
      await round.sendOther(step);
      return ownedRows(await round.read());
    });
    if (owned.length === 0) return settleTrial(trial, "not tried", "the request does not always add its row");
    const checkpoint = await Checkpoint.take(spot.session.world);
    const second = await new Sender({ ...spot, checkpoint }, stop, this.stranger, spoil).send(step, "stranger");
    const taken = takenIn(second, owned);
    trial.isSuspect = taken.length > 0;
    if (trial.isSuspect) return { exchange: second.exchange, taken, now: second.now };
    const { answer } = second.exchange;
    if (answer.status === null || answer.status === 429) {
      spoil();
      return settleTrial(trial, "undecided", `the stranger got ${describeAnswer(answer)}`);
    }
    // A refusal shows nothing if the stranger gets it for a name that is free, too.
    const isAlwaysRefused =
      !passes(answer) &&
      !this.isNaming &&
      (await spot.checkpoint.restore()) &&
      !passes((await alone.send(stop.step, "stranger")).exchange.answer);
    return isAlwaysRefused
      ? settleTrial(trial, "not tried", `the stranger gets ${describeAnswer(answer)} even when it comes first`)
      : settleTrial(trial, "passed", describeAnswer(answer));
  }
}
