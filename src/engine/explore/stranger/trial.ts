/** Sends a signed-in request as a second user, who owns nothing. */
import { passes } from "../../../criteria/answers.js";
import { isRead } from "../../../explore/operation.js";
import { conductOf, harmIn, isRecognised, type Sends } from "../../../explore/stranger/judge.js";
import { safeguardVars, unknownId, withoutLiteralIds, withUnknownIds } from "../../../explore/stranger/naming.js";
import { plainValue, type Thing, thingsShown } from "../../../explore/stranger/things.js";
import type { Config } from "../../../model/config.js";
import type { CleanRun } from "../../../model/explore.js";
import type { StrangerProof } from "../../../model/other-trial.js";
import { unique } from "../../../util/group.js";
import { describeAnswer } from "../../../util/http.js";
import { SingleTrial } from "../errand.js";
import type { Spot } from "../round.js";
import type { Stop } from "../visit.js";
import { Sender } from "./sender.js";

/** So many other requests are tried to see the stranger signed in, where this one does not show it. */
const OTHER_PROOFS = 4;

const LACKS_SAFEGUARD = "the stranger was turned away for the owner's CSRF token: give its own under stranger.vars";

/** What a request names. */
export interface Naming {
  vars: string[];
  /** The things that it may name by an id that it spells out. */
  named: Thing[];
  /** Whether its own scenario made that. What `before` or another scenario made is as likely to be everybody's. */
  isOwn: boolean;
}

/** Whether the service has been seen to take the stranger for a user. The errands of one run share it. */
export interface Recognition {
  isRecognised: boolean;
}

interface Setting {
  stranger: NonNullable<Config["stranger"]>;
  /** Other requests that may show the stranger signed in. */
  signedIn: Stop[];
  recognition: Recognition;
}

export class StrangerTrial extends SingleTrial<"stranger"> {
  constructor(
    private readonly stop: Stop,
    private readonly subject: Pick<Sends, "things" | "swept"> & { naming: Naming | undefined; isOpen: boolean },
    private readonly setting: Setting,
  ) {
    super({ kind: "stranger", name: "sent by a stranger" }, stop.isRestorable);
  }

  protected describe({ exchange }: StrangerProof): string {
    return describeAnswer(exchange.answer);
  }

  protected async attempt(spot: Spot, spoil: () => void): Promise<StrangerProof | undefined> {
    const { stop, setting, trial } = this;
    const { naming, things, swept, isOpen } = this.subject;
    const sender = new Sender(spot, stop, setting.stranger, spoil);
    if (sender.isStrangerTheOwner) {
      trial.isOwner = true;
      trial.verdict = { kind: "not tried", text: "the drill itself sends it as the stranger" };
      return undefined;
    }
    const sends = await this.#send(sender, spot);
    const { owner, stranger } = sends;
    trial.tables = unique([...thingsShown(owner.exchange.answer, things).map(({ kind }) => kind), ...swept]);

    const harm = harmIn(sends);
    const isPublic = !!harm && !!harmIn({ ...sends, stranger: await sender.send(stop.step, "nobody") });
    const isAnybodys = isOpen && !isPublic && !!harm && harm.effects.every(({ kind }) => kind !== "removed");
    if (harm && !isAnybodys && (naming?.isOwn || !isPublic)) {
      trial.isSuspect = true;
      return { ...stranger, harm, isPublic, isNaming: !!naming?.isOwn };
    }
    await this.#seekRecognition(sender, stranger);
    const { answer } = stranger.exchange;
    const isThrottled = answer.status === null || answer.status === 429 || !passes(owner.exchange.answer);
    if (isThrottled) spoil();
    const doubt = isThrottled
      ? `the owner got ${describeAnswer(owner.exchange.answer)}, and the stranger ${describeAnswer(answer)}`
      : (await this.#lacksSafeguard(sender, spot, sends)) && LACKS_SAFEGUARD;
    trial.isSuspect = false;
    trial.isRecognised = setting.recognition.isRecognised;
    trial.isKeptOut = !!naming && !harm && isRead(stop);
    const text = isAnybodys ? "any user may, as the drill shows" : isPublic ? "it is public" : describeAnswer(answer);
    trial.verdict = doubt ? { kind: "undecided", text: doubt } : { kind: "passed", text };
    return undefined;
  }

  async #send(sender: Sender, { caller }: Spot): Promise<Sends> {
    const { step, clean } = this.stop;
    const { naming, things, swept } = this.subject;
    // The owner goes first, since an answer that is cached may be given out unchecked. Rows have other ids in each world.
    const owner = isRead(this.stop) || swept.length > 0 ? await sender.send(step, "owner") : clean;
    const literal = withoutLiteralIds(step, naming?.named ?? [], clean.calls);
    const vars = withUnknownIds(caller.values, naming?.vars ?? []);
    const unknownIds = [...Object.values(vars), ...literal.ids.map(unknownId)].flatMap((id) => plainValue(id) ?? []);
    const stranger = await sender.send(step, "stranger");
    const control = naming && (await sender.send(literal.step, "stranger", vars));
    return { step, owner, stranger, control, things, swept, unknownIds };
  }

  async #seekRecognition(sender: Sender, tried: CleanRun): Promise<void> {
    const { recognition, signedIn } = this.setting;
    for (const { step } of [this.stop, ...signedIn.slice(0, OTHER_PROOFS)]) {
      if (recognition.isRecognised) return;
      const first = step === this.stop.step ? tried : await sender.send(step, "stranger");
      if (isRecognised(first, await sender.send(step, "forger"), await sender.send(step, "nobody")))
        recognition.isRecognised = true;
    }
  }

  /** Whether the stranger fared just as the owner does with a wrong CSRF token, and so never got to the owner check. */
  async #lacksSafeguard(sender: Sender, { caller }: Spot, { step, owner, stranger }: Sends): Promise<boolean> {
    const names = safeguardVars(step);
    if (names.length === 0 || conductOf(stranger) === conductOf(owner)) return false;
    return conductOf(stranger) === conductOf(await sender.send(step, "owner", withUnknownIds(caller.values, names)));
  }
}
