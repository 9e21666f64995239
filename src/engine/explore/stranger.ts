/** Sends a signed-in request as a second user, who owns nothing. */
import { renderText, writeTemplate } from "../../core/template.js";
import { isRepeatable, passes } from "../../criteria/answers.js";
import { canBeSentAt, stepsBefore } from "../../explore/names-used.js";
import { forged, isSameUser, isSignedIn, signedInAs } from "../../explore/stranger/credentials.js";
import { harmIn, isRecognised, type Sends } from "../../explore/stranger/judge.js";
import { namedVars, unknownId, withoutLiteralIds, withUnknownIds } from "../../explore/stranger/naming.js";
import { plainValue, type Thing, thingsMadeBy, thingsShown } from "../../explore/stranger/things.js";
import type { Config } from "../../model/config.js";
import type { RequestStep } from "../../model/drill.js";
import type { CleanRun } from "../../model/explore.js";
import type { OtherTrial, StrangerProof } from "../../model/other-trial.js";
import { unique } from "../../util/group.js";
import { describeAnswer } from "../../util/http.js";
import type { JsonObject } from "../../util/json.js";
import { lowerCaseKeys, mapValues } from "../../util/objects.js";
import { scopeOf } from "../../world/names.js";
import type { Caller } from "../client/caller.js";
import type { Errand, Lend } from "./errand.js";
import { Round, type Spot } from "./round.js";
import type { Survey } from "./survey.js";
import type { Stop } from "./visit.js";

type Headers = Record<string, string>;

/** So many other requests are tried to see the stranger signed in, where this one does not show it. */
const OTHER_PROOFS = 4;

/** What a request names. */
interface Naming {
  vars: string[];
  /** The things that it may name by an id that it spells out. */
  named: Thing[];
  /** Whether its own scenario made that. What `before` or another scenario made is as likely to be everybody's. */
  isOwn: boolean;
}

/** Shared by the errands of one run. */
export interface Acquaintance {
  isRecognised: boolean;
}

const thingsOf = (stops: Stop[]): Thing[] => stops.flatMap(({ step, clean }) => thingsMadeBy(step, clean));

function rendered(headers: Headers | undefined, caller: Caller, { session, step }: Spot): Headers {
  const scope = scopeOf({ ...caller.values, uuid: crypto.randomUUID() }, session.target.env, step.at);
  return lowerCaseKeys(mapValues(headers ?? {}, (text) => renderText(text, scope)));
}

function ownersHeaders(step: RequestStep, spot: Spot): Headers {
  const cookie = spot.caller.cookieHeader;
  return { ...(cookie && { cookie }), ...rendered(step.headers, spot.caller, spot) };
}

export class StrangerTrial implements Errand {
  readonly trials: [OtherTrial<"stranger">] = [{ kind: "stranger", name: "sent by a stranger" }];
  readonly isRestorable: boolean;

  private constructor(
    private readonly stop: Stop,
    private readonly naming: Naming | undefined,
    private readonly things: Thing[],
    private readonly setting: { headers: Headers; signedIn: Stop[]; acquaintance: Acquaintance },
  ) {
    this.isRestorable = stop.isRestorable;
  }

  /** `isNew` is told whether the request names something of its own scenario's. */
  static plan(
    stop: Stop,
    { path, stops }: Survey,
    config: Config,
    acquaintance: Acquaintance,
    isNew: (how: string) => boolean,
  ): StrangerTrial[] {
    const { step, position, clean } = stop;
    const headers = config.stranger?.headers;
    if (!headers) return [];
    const names = Object.keys(headers);
    const isUsers = ({ clean: { exchange } }: Stop): boolean =>
      passes(exchange.answer) && isSignedIn(exchange.request.headers, names);
    if (!isUsers(stop)) return [];

    const before = stepsBefore(path, position);
    const earlier = stops.filter((other) => other.position < position);
    const things = thingsOf(earlier);
    const namingAmong = (
      steps: RequestStep[],
      named: Thing[],
      isOwn: boolean,
      request: RequestStep,
    ): Naming | undefined => {
      const vars = namedVars(request, steps, names);
      return vars.length + withoutLiteralIds(request, named, clean.calls).ids.length > 0
        ? { vars, named, isOwn }
        : undefined;
    };
    const { kind, method, at } = step;
    const naming =
      namingAmong(before, thingsOf(earlier.filter((other) => before.includes(other.step))), true, step) ??
      namingAmong(
        config.before.filter((one) => one.kind === "request"),
        things,
        false,
        { kind, method, at, path: step.path },
      );
    const isListing = isRepeatable(step) && thingsShown(clean.exchange.answer, things).length > 0;
    if (!(naming || isListing) || !isNew(String(naming?.isOwn))) return [];
    const signedIn = stops.filter(
      (other) => other !== stop && isUsers(other) && canBeSentAt(path, position, other.position, other.step),
    );
    return [new StrangerTrial(stop, naming, things, { headers, signedIn, acquaintance })];
  }

  async search(lend: Lend): Promise<void> {
    await lend((spot, spoil) => this.#try(spot, spoil));
  }

  async finish(lend: Lend): Promise<void> {
    const [trial] = this.trials;
    const proof = trial.verdict ? undefined : await lend((spot, spoil) => this.#try(spot, spoil));
    if (!proof) return;
    Object.assign(trial, {
      proof,
      isSuspect: false,
      verdict: { kind: "finding", text: describeAnswer(proof.exchange.answer) },
    });
  }

  /** Gives the harm that it finds, and otherwise settles the trial. */
  async #try(spot: Spot, spoil: () => void): Promise<StrangerProof | undefined> {
    const { stop, naming, things } = this;
    const { step } = stop;
    const [trial] = this.trials;
    const stranger = rendered(this.setting.headers, spot.session.caller, spot);
    if (isSameUser(ownersHeaders(step, spot), stranger)) {
      trial.isOwner = true;
      trial.verdict = { kind: "not tried", text: "the drill itself sends it as the stranger" };
      return undefined;
    }
    const send = (request: RequestStep, as: Headers | undefined, vars: JsonObject = {}): Promise<CleanRun> =>
      Round.play(spot, async (round) => {
        const headers = as && signedInAs(ownersHeaders(request, spot), as, Object.keys(stranger));
        const sent = headers
          ? await round.sendOther(
              { ...request, headers: mapValues(headers, (text) => writeTemplate([text])) },
              spot.caller.withoutCookies(vars),
            )
          : await round.sendOther(request);
        const reading = await round.read();
        const isUnseen =
          !isRepeatable(request) &&
          passes(sent.exchange.answer) &&
          reading.effects.length === 0 &&
          (request !== step || stop.clean.effects.length === 0);
        if (isUnseen || sent.exchange.answer.status === null || !(await spot.checkpoint.restore())) spoil();
        return { ...sent, ...reading };
      });

    // The owner goes first, since an answer that is cached may be given out unchecked.
    const owner = isRepeatable(step) ? await send(step, undefined) : stop.clean;
    const literal = withoutLiteralIds(step, naming?.named ?? [], stop.clean.calls);
    const vars = withUnknownIds(spot.caller.values, naming?.vars ?? []);
    const unknownIds = [...Object.values(vars), ...literal.ids.map(unknownId)].flatMap((id) => plainValue(id) ?? []);
    const sends: Sends = { step, owner, things, unknownIds, stranger: await send(step, stranger) };
    sends.control = naming && (await send(literal.step, stranger, vars));
    const { answer } = sends.stranger.exchange;
    trial.tables = unique(thingsShown(owner.exchange.answer, things).map(({ kind }) => kind));

    const harm = harmIn(sends);
    const isPublic = !!harm && !!harmIn({ ...sends, stranger: await send(step, {}) });
    if (harm && (naming?.isOwn || !isPublic)) {
      trial.isSuspect = true;
      return { ...sends.stranger, harm, isPublic, isNaming: !!naming?.isOwn };
    }
    const { acquaintance, signedIn } = this.setting;
    for (const request of [step, ...signedIn.slice(0, OTHER_PROOFS).map((other) => other.step)]) {
      if (acquaintance.isRecognised) break;
      const first = request === step ? sends.stranger : await send(request, stranger);
      if (isRecognised(first, await send(request, forged(stranger)), await send(request, {})))
        acquaintance.isRecognised = true;
    }
    const isThrottled = answer.status === null || answer.status === 429 || !passes(owner.exchange.answer);
    if (isThrottled) spoil();
    Object.assign(trial, { isSuspect: false, isRecognised: acquaintance.isRecognised, isKeptOut: !!naming && !harm });
    trial.verdict = isThrottled
      ? {
          kind: "undecided",
          text: `the owner got ${describeAnswer(owner.exchange.answer)}, and the stranger ${describeAnswer(answer)}`,
        }
      : { kind: "passed", text: isPublic ? "it is public" : describeAnswer(answer) };
    return undefined;
  }
}
