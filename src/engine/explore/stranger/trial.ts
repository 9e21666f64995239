/** Sends a signed-in request as a second user, who owns nothing. */
import { passes } from "../../../criteria/answers.js";
import { routeOf } from "../../../effects/places.js";
import { isRead } from "../../../explore/operation.js";
import { conductOf, harmIn, isRecognised, type Sends } from "../../../explore/stranger/judge.js";
import { safeguardVars, unknownId, withoutLiteralIds, withUnknownIds } from "../../../explore/stranger/naming.js";
import type { Peer } from "../../../explore/stranger/peer.js";
import { plainValue, type Thing, thingsShown } from "../../../explore/stranger/things.js";
import type { Config } from "../../../model/config.js";
import type { RequestStep } from "../../../model/drill.js";
import type { CleanRun } from "../../../model/explore.js";
import type { StrangerProof } from "../../../model/other-trial.js";
import { unique } from "../../../util/group.js";
import { describeAnswer } from "../../../util/http.js";
import type { JsonObject } from "../../../util/json.js";
import { SingleTrial } from "../errand.js";
import type { Spot } from "../round.js";
import type { Stop } from "../visit.js";
import { peersIn } from "./arrive.js";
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

interface Subject extends Pick<Sends, "things" | "swept"> {
  naming: Naming | undefined;
  /** Whether the drill shows that any user may send it. */
  isOpen: boolean;
  /** Who sends it next, if the stranger is kept out. Each `nth` gives other persons. */
  peers(nth: number): Peer[];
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
    private readonly subject: Subject,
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
    const byPeer = harm ? undefined : await this.#tryPeers(sender, spot, sends);
    trial.isSuspect = !!byPeer;
    if (byPeer) return byPeer;
    await this.#seekRecognition(sender, stranger);
    const { answer } = stranger.exchange;
    const isThrottled = answer.status === null || answer.status === 429 || !passes(owner.exchange.answer);
    if (isThrottled) spoil();
    const doubt = isThrottled
      ? `the owner got ${describeAnswer(owner.exchange.answer)}, and the stranger ${describeAnswer(answer)}`
      : (await this.#lacksSafeguard(sender, spot, sends)) && LACKS_SAFEGUARD;
    trial.isRecognised = setting.recognition.isRecognised;
    trial.isKeptOut = !!naming && !harm && isRead(stop);
    const text = isAnybodys ? "any user may, as the drill shows" : isPublic ? "it is public" : describeAnswer(answer);
    const but = trial.untried ? `, but ${trial.untried}` : "";
    trial.verdict = doubt ? { kind: "undecided", text: doubt } : { kind: "passed", text: text + but };
    return undefined;
  }

  /** The same request for something that does not exist. */
  #controlAt({ caller }: Spot): { step: RequestStep; vars: JsonObject; unknownIds: string[] } {
    const { naming } = this.subject;
    const { step, ids } = withoutLiteralIds(this.stop.step, naming?.named ?? [], this.stop.clean.calls);
    const vars = withUnknownIds(caller.values, naming?.vars ?? []);
    return {
      step,
      vars,
      unknownIds: [...Object.values(vars), ...ids.map(unknownId)].flatMap((id) => plainValue(id) ?? []),
    };
  }

  async #send(sender: Sender, spot: Spot): Promise<Sends> {
    const { step, clean } = this.stop;
    const { naming, things, swept } = this.subject;
    // The owner goes first, since an answer that is cached may be given out unchecked. Rows have other ids in each world.
    const owner = isRead(this.stop) || swept.length > 0 ? await sender.send(step, "owner") : clean;
    const unknown = this.#controlAt(spot);
    const stranger = await sender.send(step, "stranger");
    const control = naming && (await sender.send(unknown.step, "stranger", unknown.vars));
    return { step, owner, stranger, control, things, swept, unknownIds: unknown.unknownIds };
  }

  /** Gives what the first of them got at that it should not have. */
  async #tryPeers(sender: Sender, spot: Spot, sends: Sends): Promise<StrangerProof | undefined> {
    const { step, vars } = this.#controlAt(spot);
    this.trial.untried = undefined;
    for (const index of this.subject.peers(0).keys()) {
      const [peer, second] = [0, 1].map((nth) => this.subject.peers(peersIn(spot) + nth)[index]) as [Peer, Peer];
      const stranger = await sender.sendAsPeer(peer, sends.step);
      const control = typeof stranger === "string" ? stranger : await sender.sendAsPeer(second, step, vars);
      if (typeof stranger === "string" || typeof control === "string") {
        this.trial.untried = String(control);
        continue;
      }
      const { owns } = peer;
      // Within its own things a peer may note what it likes, be that the owner's id or an unknown one.
      const harm = harmIn({ ...sends, stranger, control, ...(owns.length > 0 && { unknownIds: [] }) });
      const after = unique([...peer.account, ...peer.deeds].map(routeOf));
      if (harm) return { ...stranger, harm, isPublic: false, isNaming: true, after, owns };
    }
    return undefined;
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
