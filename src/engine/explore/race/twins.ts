/**
 * Rivals that are in no drill. A lock or a unique index for each user, or for each thing, keeps a double click apart. It does
 * not keep two users from one thing, nor one user's two things from one balance.
 */
import { withFewerFields } from "../../../explore/race/fewer-fields.js";
import { checksFirst } from "../../../explore/race/holds.js";
import { siblingOf } from "../../../explore/race/sibling.js";
import { isSignedIn, safeguardCookies, sentAs } from "../../../explore/stranger/credentials.js";
import { safeguardVars, withSafeguards } from "../../../explore/stranger/naming.js";
import type { Config } from "../../../model/config.js";
import type { RequestStep } from "../../../model/drill.js";
import type { OtherTrial } from "../../../model/other-trial.js";
import type { Lend } from "../errand.js";
import { Repeater } from "../repeater.js";
import { Round } from "../round.js";
import type { Stop } from "../visit.js";
import { sentBy } from "./rivals.js";
import { pairOf, type TimedPair } from "./runs.js";

/** The stranger's `cookie` takes the place of the jar, so a CSRF token that is sent twice has to be written into it. */
function withTokenCookies({ step, clean }: Stop): RequestStep {
  const [token] = safeguardVars(step);
  const cookie = safeguardCookies(clean.exchange.request.headers).map((name) => `${name}=\${{ ${token} }}`);
  return token && cookie.length > 0 ? { ...step, headers: { cookie: cookie.join("; "), ...step.headers } } : step;
}

export function pairsWithStranger(stop: Stop, { stranger }: Config): TimedPair[] {
  const { step, clean } = stop;
  const mayBeShared = checksFirst(clean.calls) || clean.effects.some(({ kind }) => kind === "changed");
  if (!stranger || !mayBeShared || !isSignedIn(clean.exchange.request.headers, Object.keys(stranger.headers)))
    return [];
  const other = sentAs(withSafeguards(withTokenCookies(stop), stranger.vars), stranger.headers);
  return sentBy(other) === sentBy(step) ? [] : [{ ...pairOf(stop, { ...stop, step: other }, false), twin: "stranger" }];
}

export function pairsWithFewerFields(stop: Stop): TimedPair[] {
  const step = checksFirst(stop.clean.calls) && withFewerFields(stop.step, stop.clean);
  return step ? [{ ...pairOf(stop, { ...stop, step }, false), twin: "fewer" }] : [];
}

/**
 * Finds out how a second thing can be made. The fewer of the `makers` are sent again, the more the two have in common.
 * Gives the pair, or why there is none, or nothing if no world was lent.
 */
export async function pairWithSibling(stop: Stop, makers: Stop[], lend: Lend): Promise<TimedPair | string | undefined> {
  // Each run of such a pair would need a fresh world.
  if (!makers.every((maker) => maker.isRestorable)) return "what makes a second thing cannot be undone";
  let why = "no second thing could be made as the drill made the first";
  for (let count = 1; count <= makers.length; count++) {
    const some = makers.slice(-count);
    const lingerMs = Math.max(stop.lingerMs, ...some.map((maker) => maker.lingerMs));
    const sent = await lend((spot, spoil) =>
      Round.play(
        { ...spot, lingerMs },
        async (round) => (await new Repeater(some, stop, round, spoil).repeat(1, spot.caller.fork())) ?? [],
      ),
    );
    if (!sent) return undefined;
    if (sent.length === 0) continue;
    const sibling = siblingOf(stop.step, sent);
    if (sibling) {
      const pair = pairOf(stop, { ...stop, step: sibling.step, lingerMs }, false);
      return { ...pair, twin: "sibling", groundwork: sibling.groundwork };
    }
    why = "a second thing cannot be named in an upload, or by an `effect:` capture";
  }
  return why;
}

/** Stands for the race for a second thing, where there is none. */
export function untriedSibling(text: string): OtherTrial {
  return { kind: "race", name: "beside itself for another thing", verdict: { kind: "not tried", text } };
}
