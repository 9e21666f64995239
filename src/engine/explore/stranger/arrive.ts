import { passes } from "../../../criteria/answers.js";
import type { Headers } from "../../../explore/stranger/credentials.js";
import type { Peer } from "../../../explore/stranger/peer.js";
import { variationsOf } from "../../../explore/variations.js";
import type { RequestStep } from "../../../model/drill.js";
import type { Caller } from "../../client/caller.js";
import { Round, type Spot } from "../round.js";
import type { Sent } from "../send.js";

const signUps = new WeakMap<Spot["session"], number>();

/** How many peers have been sent to sign up in the spot's world. */
export const peersIn = ({ session }: Spot): number => signUps.get(session) ?? 0;

/** Signs the peer up and has it make its things. Gives its credentials, or nothing if it got no account. */
export function arrive(
  spot: Spot,
  peer: Peer,
  spoil: () => void,
  credentialsOf: (caller: Caller) => Headers,
  sendAs: (round: Round, step: RequestStep, credentials: Headers) => Promise<Sent>,
): Promise<Headers | undefined> {
  const caller = spot.caller.withoutCookies({});
  if (peer.account.length > 0) signUps.set(spot.session, peersIn(spot) + 1);
  return Round.play(spot, async (round) => {
    const works = ({ exchange: { answer } }: Sent): boolean => {
      if (answer.status === null || answer.status === 429) spoil();
      return passes(answer);
    };
    const owners = JSON.stringify(credentialsOf(caller));
    for (const step of peer.account) if (!works(await round.sendKeeping(step, caller))) return undefined;
    // A capture that found nothing leaves the owner's own.
    if (peer.account.length > 0 && JSON.stringify(credentialsOf(caller)) === owners) return undefined;
    for (const deed of peer.deeds) {
      // With the owner's very words, the peer's thing would be taken for the owner's wherever it shows.
      for (const variation of variationsOf(deed).toReversed())
        if (works(await sendAs(round, variation(1), credentialsOf(caller)))) break;
    }
    return credentialsOf(caller);
  });
}
