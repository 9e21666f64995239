/** Sends requests as one user or another, each on the same data. */
import { renderText, writeTemplate } from "../../../core/template.js";
import { isRepeatable, passes } from "../../../criteria/answers.js";
import { forged, isSameUser, signedInAs } from "../../../explore/stranger/credentials.js";
import { safeguardVars } from "../../../explore/stranger/naming.js";
import type { Peer } from "../../../explore/stranger/peer.js";
import type { Config } from "../../../model/config.js";
import type { RequestStep } from "../../../model/drill.js";
import type { CleanRun } from "../../../model/explore.js";
import type { JsonObject } from "../../../util/json.js";
import { lowerCaseKeys, mapValues } from "../../../util/objects.js";
import { scopeOf } from "../../../world/names.js";
import type { Caller } from "../../client/caller.js";
import { Checkpoint } from "../checkpoint.js";
import { Round, type Spot } from "../round.js";
import type { Sent } from "../send.js";
import type { Stop } from "../visit.js";
import { arrive, type Signed } from "./arrive.js";

type Texts = Record<string, string>;

/** A `forger` has the stranger's credentials, spoilt. */
type User = "owner" | "stranger" | "forger" | "nobody";

export class Sender {
  readonly #headers: Texts;
  readonly #vars: Texts;

  constructor(
    private readonly spot: Spot,
    private readonly stop: Stop,
    { headers, vars = {} }: NonNullable<Config["stranger"]>,
    private readonly spoil: () => void,
  ) {
    this.#headers = this.#rendered(headers, spot.session.caller);
    const named = Object.entries(this.#rendered(vars, spot.session.caller));
    this.#vars = Object.fromEntries(named.map(([name, value]) => [`vars.${name}`, value]));
  }

  get isStrangerTheOwner(): boolean {
    return isSameUser(this.#ownersHeaders(this.stop.step, this.spot.caller), this.#headers);
  }

  /** `vars` take the place of the captures of those names. */
  send(step: RequestStep, user: User, vars?: JsonObject): Promise<CleanRun> {
    const signed = user === "owner" && !vars ? { step, caller: this.spot.caller } : this.#signed(step, user, vars);
    return this.#play(this.spot, step, (round) => round.sendOther(signed.step, signed.caller));
  }

  /** What the peer did beforehand is not among the effects. Gives why not, if it did not get as far. */
  async sendAsPeer(peer: Peer, step: RequestStep, vars?: JsonObject): Promise<CleanRun | string> {
    const { spot, spoil } = this;
    const arrival = await arrive(
      spot,
      peer,
      spoil,
      (caller) => this.#rendered(peer.headers, caller),
      (deed, as) => this.#signed(deed, "stranger", as.vars, as.headers),
    );
    if (typeof arrival === "string") {
      if (!(await spot.checkpoint.restore())) spoil();
      return arrival;
    }
    const checkpoint = await Checkpoint.take(spot.session.world);
    const signed = this.#signed(step, "stranger", { ...vars, ...arrival.vars }, arrival.headers);
    return this.#play({ ...spot, checkpoint }, step, (round) => round.sendOther(signed.step, signed.caller));
  }

  #play(from: Spot, step: RequestStep, send: (round: Round) => Promise<Sent>): Promise<CleanRun> {
    const { spot, stop } = this;
    return Round.play(from, async (round) => {
      const sent = await send(round);
      const reading = await round.read();
      const isUnseen =
        !isRepeatable(step) &&
        passes(sent.exchange.answer) &&
        reading.effects.length === 0 &&
        (step !== stop.step || stop.clean.effects.length === 0);
      if (isUnseen || sent.exchange.answer.status === null || !(await spot.checkpoint.restore())) this.spoil();
      return { ...sent, ...reading };
    });
  }

  #signed(step: RequestStep, user: User, vars: JsonObject = {}, stranger = this.#headers): Signed {
    // With an id of its own, the stranger would not be asking for what is the owner's.
    const safeguards = Object.entries(this.#vars).filter(
      ([name]) => user !== "owner" && safeguardVars(step).includes(name),
    );
    const caller = this.spot.caller.withoutCookies({ ...Object.fromEntries(safeguards), ...vars });
    const own = this.#ownersHeaders(step, caller);
    const as = { stranger, forger: forged(this.#headers), nobody: {} };
    const headers = user === "owner" ? own : signedInAs(own, as[user], Object.keys(this.#headers));
    return { step: { ...step, headers: mapValues(headers, (text) => writeTemplate([text])) }, caller };
  }

  #ownersHeaders({ headers = {} }: RequestStep, caller: Caller): Texts {
    const cookie = this.spot.caller.cookieHeader;
    return { ...(cookie && { cookie }), ...lowerCaseKeys(this.#rendered(headers, caller)) };
  }

  #rendered(texts: Texts, caller: Caller): Texts {
    const { session, step } = this.spot;
    const scope = scopeOf({ ...caller.values, uuid: crypto.randomUUID() }, session.target.env, step.at);
    return mapValues(texts, (text) => renderText(text, scope));
  }
}
