import { passes } from "../../../criteria/answers.js";
import type { Headers } from "../../../explore/stranger/credentials.js";
import type { Peer } from "../../../explore/stranger/peer.js";
import { variationsOf } from "../../../explore/variations.js";
import type { RequestStep } from "../../../model/drill.js";
import type { Caller } from "../../client/caller.js";
import { Round, type Spot } from "../round.js";

/** Signs the peer up and has it make its things. Gives its credentials, or nothing if it got no account. */
export function arrive(
  spot: Spot,
  peer: Peer,
  spoil: () => void,
  credentialsOf: (caller: Caller) => Headers,
): Promise<Headers | undefined> {
  const caller = spot.caller.withoutCookies({});
  return Round.play(spot, async (round) => {
    const works = async (step: RequestStep, sender = caller): Promise<boolean> => {
      const { answer } = (await round.sendKeeping(step, sender)).exchange;
      if (answer.status === null || answer.status === 429) spoil();
      return passes(answer);
    };
    const owners = JSON.stringify(credentialsOf(caller));
    for (const step of peer.account) if (!(await works(step))) return undefined;
    // A capture that found nothing leaves the owner's own.
    if (peer.account.length > 0 && JSON.stringify(credentialsOf(caller)) === owners) return undefined;
    for (const deed of peer.deeds) {
      // With the owner's very words, the peer's thing would be taken for the owner's wherever it shows.
      for (const variation of variationsOf(deed).toReversed()) if (await works(variation(1), caller.fork())) break;
    }
    return credentialsOf(caller);
  });
}
