/** Puts a second row beside the one that a write is about, and sees that the write leaves it alone. */
import { passes } from "../../../criteria/answers.js";
import { fullPlaceOf, routeOf } from "../../../effects/places.js";
import { mayHide, rowsAdded, straysIn } from "../../../explore/bystander.js";
import { operationOf } from "../../../explore/operation.js";
import type { IsFirst } from "../../../explore/plan-trials.js";
import type { Config } from "../../../model/config.js";
import type { RowEffect } from "../../../model/effect.js";
import type { BystanderProof } from "../../../model/other-trial.js";
import { unique } from "../../../util/group.js";
import { equalJson } from "../../../util/json.js";
import { Checkpoint } from "../checkpoint.js";
import { SingleTrial, settleTrial } from "../errand.js";
import { Repeater } from "../repeater.js";
import { Round, type Spot } from "../round.js";
import type { Survey } from "../survey.js";
import type { Stop } from "../visit.js";
import { type Setting, settingsFor, signedIn } from "./settings.js";

export class BystanderTrial extends SingleTrial<"bystander"> {
  private constructor(
    private readonly stop: Stop,
    private readonly setting: Setting,
  ) {
    const { whose, maker, groundwork } = setting;
    const name = `${whose === "user" ? "sent by the stranger" : "sent"} after one more of ${routeOf(maker.step)}`;
    super(
      { kind: "bystander", name },
      [stop, ...groundwork].every(({ isRestorable }) => isRestorable),
    );
  }

  static plan(stop: Stop, survey: Survey, config: Config, isFirst: IsFirst): BystanderTrial[] {
    return settingsFor(stop, survey, config)
      .filter(({ whose, maker }) => isFirst("bystander", whose, operationOf(stop.step), operationOf(maker.step)))
      .map((setting) => new BystanderTrial(stop, setting));
  }

  protected describe({ strays }: BystanderProof): string {
    return `it also reached another row of ${unique(strays.map(fullPlaceOf)).join(", ")}`;
  }

  protected async attempt(from: Spot, spoil: () => void): Promise<BystanderProof | undefined> {
    const { trial } = this;
    const setting = signedIn(this.setting, from.caller.cookieHeader);
    const { whose, maker, groundwork, step, renamed } = setting;
    const caller = whose === "user" ? from.caller.withoutCookies({}) : from.caller;
    const spot = { ...from, caller, lingerMs: Math.max(from.lingerMs, ...groundwork.map(({ lingerMs }) => lingerMs)) };
    const second = await this.#makeSecond(setting, spot, spoil);
    if (!second && whose === "user") return settleTrial(trial, "passed", "the stranger gets no such row");
    if (!second) return settleTrial(trial, "not tried", "no second thing could be made as the drill made the first");
    const checkpoint = await Checkpoint.take(spot.session.world);
    return Round.play({ ...spot, checkpoint }, async (round) => {
      const { exchange } = await round.sendOther(step);
      if (exchange.answer.status === null) spoil();
      if (whose === "thing" && !passes(exchange.answer))
        return settleTrial(trial, "not tried", "the request is refused once there is a second thing");
      const reading = await round.read();
      const names = renamed.flatMap((name) => caller.values[name] ?? []);
      const strays = straysIn(reading, second, whose === "user", { names, usual: this.stop.clean });
      trial.isSuspect = strays.length > 0;
      if (trial.isSuspect) return { whose, maker: maker.step, exchange, strays, now: reading.now };
      if (mayHide(reading, second))
        return settleTrial(trial, "not tried", "the request reaches too many rows to tell them apart: check its WHERE");
      return settleTrial(trial, "passed", "the other row was left alone");
    });
  }

  /** Gives the rows that this adds. A capture that comes out as before, such as a cart's id, names no other thing. */
  #makeSecond(
    { whose, groundwork, renamed }: Setting,
    spot: Spot,
    spoil: () => void,
  ): Promise<RowEffect[] | undefined> {
    return Round.play(spot, async (round) => {
      const caller = spot.caller.fork();
      const sent = await new Repeater(groundwork, this.stop, round, spoil).repeat(1, caller);
      const isAnother = (name: string): boolean => !equalJson(caller.values[name] ?? null, spot.caller.values[name]);
      // If the stranger needs other words to get a row, then the two share the owner's.
      const isSecond = whose === "user" ? sent?.[0] === groundwork[0]?.step : sent && renamed.some(isAnother);
      return isSecond ? rowsAdded(await round.read()) : undefined;
    });
  }
}
