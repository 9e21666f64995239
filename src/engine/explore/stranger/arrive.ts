import { passes } from "../../../criteria/answers.js";
import { routeOf } from "../../../effects/places.js";
import type { Headers } from "../../../explore/stranger/credentials.js";
import type { Peer } from "../../../explore/stranger/peer.js";
import { variationsOf } from "../../../explore/variations.js";
import type { RequestStep } from "../../../model/drill.js";
import type { JsonObject } from "../../../util/json.js";
import type { Caller } from "../../client/caller.js";
import { Round, type Spot } from "../round.js";
import type { Sent } from "../send.js";

const NO_ACCOUNT = "no second user of the owner's kind could be signed up";

const signUps = new WeakMap<Spot["session"], number>();

/** How many peers have been sent to sign up in the spot's world. */
export const peersIn = ({ session }: Spot): number => signUps.get(session) ?? 0;

/** A peer's credentials, and what it has captured of its own things. */
export interface Arrival {
  headers: Headers;
  vars: JsonObject;
}

/** A step with somebody's credentials in it, and who is to send it. */
export interface Signed {
  step: RequestStep;
  caller: Caller;
}

/** Signs the peer up and has it make its things. Gives why not, if that fails. */
export function arrive(
  spot: Spot,
  peer: Peer,
  spoil: () => void,
  credentialsOf: (caller: Caller) => Headers,
  sign: (step: RequestStep, as: Arrival) => Signed,
): Promise<Arrival | string> {
  const newcomer = spot.caller.withoutCookies({});
  if (peer.account.length > 0) signUps.set(spot.session, peersIn(spot) + 1);
  return Round.play(spot, async (round) => {
    const works = ({ exchange: { answer } }: Sent): boolean => {
      if (answer.status === null || answer.status === 429) spoil();
      return passes(answer);
    };
    const owners = JSON.stringify(credentialsOf(newcomer));
    for (const step of peer.account) if (!works(await round.sendKeeping(step, newcomer))) return NO_ACCOUNT;
    const arrival: Arrival = { headers: credentialsOf(newcomer), vars: {} };
    // A capture that found nothing leaves the owner's own.
    if (peer.account.length > 0 && JSON.stringify(arrival.headers) === owners) return NO_ACCOUNT;
    for (const deed of peer.deeds) {
      // With the owner's very words, the peer's thing would be taken for the owner's wherever it shows.
      for (const variation of variationsOf(deed).toReversed()) {
        const { step, caller } = sign(variation(1), arrival);
        const before = caller.values;
        if (!works(await round.sendKeeping(step, caller))) continue;
        for (const [name, value] of Object.entries(caller.values))
          if (value !== before[name]) arrival.vars[name] = value;
        break;
      }
    }
    const hasOwn = peer.owns.every((name) => name in arrival.vars);
    return hasOwn ? arrival : `a second user got nothing of its own from ${peer.deeds.map(routeOf).join(" and ")}`;
  });
}
