/**
 * Rivals that are in no drill. A lock or a unique index for each user, or for each thing, keeps a double click apart. It does
 * not keep two users from one thing, nor one user's two things from one balance.
 */
import { checksFirst } from "../../../explore/race/holds.js";
import { siblingOf } from "../../../explore/race/sibling.js";
import { isSignedIn, sentAs } from "../../../explore/stranger/credentials.js";
import type { Config } from "../../../model/config.js";
import type { Lend } from "../errand.js";
import { Repeater } from "../repeater.js";
import { Round } from "../round.js";
import type { Stop } from "../visit.js";
import { sentBy } from "./rivals.js";
import { pairOf, type TimedPair } from "./runs.js";

export function pairsWithStranger(stop: Stop, { stranger }: Config): TimedPair[] {
  const { step, clean } = stop;
  const mayBeShared = checksFirst(clean.calls) || clean.effects.some(({ kind }) => kind === "changed");
  if (!stranger || !mayBeShared || !isSignedIn(clean.exchange.request.headers, Object.keys(stranger.headers)))
    return [];
  const other = sentAs(step, stranger.headers);
  return sentBy(other) === sentBy(step) ? [] : [{ ...pairOf(stop, { ...stop, step: other }, false), twin: "stranger" }];
}

/**
 * Finds out how a second thing can be made. The fewer of the `makers` are sent again, the more the two have in common.
 * Gives nothing if no world was lent.
 */
export async function pairsWithSibling(stop: Stop, makers: Stop[], lend: Lend): Promise<TimedPair[] | undefined> {
  for (let count = 1; count <= makers.length; count++) {
    const some = makers.slice(-count);
    const lingerMs = Math.max(stop.lingerMs, ...some.map((maker) => maker.lingerMs));
    const sent = await lend((spot, spoil) =>
      Round.play(
        { ...spot, lingerMs },
        async (round) => (await new Repeater(some, round, spoil).repeat(1, spot.caller.fork())) ?? [],
      ),
    );
    if (!sent) return undefined;
    const sibling = sent.length > 0 && siblingOf(stop.step, sent);
    if (sibling)
      return [
        {
          ...pairOf(stop, { ...stop, step: sibling.step, lingerMs }, false),
          twin: "sibling",
          groundwork: sibling.groundwork,
        },
      ];
  }
  return [];
}
