/** Has the stranger ask for what the owner has just made, in the same words. */
import { randomUUID } from "node:crypto";
import { passes } from "../../../criteria/answers.js";
import { withNamesFilled } from "../../../explore/names-used.js";
import { hasOwnCredentials, isSignedIn } from "../../../explore/stranger/credentials.js";
import { ownedRows, takenIn } from "../../../explore/stranger/takeover.js";
import type { Config } from "../../../model/config.js";
import type { TakeoverProof } from "../../../model/other-trial.js";
import { describeAnswer } from "../../../util/http.js";
import { Checkpoint } from "../checkpoint.js";
import { SingleTrial, settleTrial } from "../errand.js";
import { Round, type Spot } from "../round.js";
import type { Stop } from "../visit.js";
import { Sender } from "./sender.js";

export class TakeoverTrial extends SingleTrial<"takeover"> {
  private constructor(
    private readonly stop: Stop,
    private readonly stranger: NonNullable<Config["stranger"]>,
  ) {
    super({ kind: "takeover", name: "sent by a stranger after the owner" }, stop.isRestorable);
  }

  static plan(stop: Stop, { stranger }: Config): TakeoverTrial[] {
    const { request, answer } = stop.clean.exchange;
    if (!stranger || !isSignedIn(request.headers, Object.keys(stranger.headers))) return [];
    const isMaking = passes(answer) && !hasOwnCredentials(stop.step) && ownedRows(stop.clean).length > 0;
    return isMaking ? [new TakeoverTrial(stop, stranger)] : [];
  }

  protected describe({ exchange }: TakeoverProof): string {
    return describeAnswer(exchange.answer);
  }

  protected async attempt(spot: Spot, spoil: () => void): Promise<TakeoverProof | undefined> {
    const { stop, trial } = this;
    const uuid = randomUUID();
    const step = withNamesFilled(stop.step, (name) => (name === "uuid" ? uuid : undefined));
    const owned = await Round.play(spot, async (round) => {
      await round.sendOther(step);
      return ownedRows(await round.read());
    });
    if (owned.length === 0) return settleTrial(trial, "not tried", "the request does not always add its row");
    const checkpoint = await Checkpoint.take(spot.session.world);
    const sender = new Sender({ ...spot, checkpoint }, stop, this.stranger, spoil);
    if (sender.isStrangerTheOwner) return settleTrial(trial, "not tried", "the drill itself sends it as the stranger");
    const second = await sender.send(step, "stranger");
    const taken = takenIn(second, owned);
    trial.isSuspect = taken.length > 0;
    if (trial.isSuspect) return { exchange: second.exchange, taken, now: second.now };
    return settleTrial(trial, "passed", describeAnswer(second.exchange.answer));
  }
}
