/**
 * A request may name a thing and what holds it, as `/albums/1/photos/7` does. A check may ask whose the album is, and never
 * whether the photo is in it. That keeps out everybody but a user who names an album of their own.
 */
import { namesIn } from "../../core/template.js";
import type { RequestStep } from "../../model/drill.js";
import { capturedBy, capturingOnly, namesSentBy } from "../names-used.js";
import { isOneOfAKind } from "../race/answers.js";
import { Users } from "./accounts.js";
import type { Headers } from "./credentials.js";
import { namedVars } from "./naming.js";
import { ancestorsOf, asksToJoin, identityFor, type Peer } from "./peer.js";

/** One for each thing that the request names beside what it was made in. The arguments are those of `peerFor`. */
export function nestedPeersFor(
  step: RequestStep,
  earlier: RequestStep[],
  makings: RequestStep[],
  stranger: Headers,
  nth = 0,
): Peer[] {
  const credentials = Object.keys(stranger);
  const users = new Users(earlier, credentials);
  const named = namedVars(step, earlier, credentials).flatMap((name) => {
    const maker = users.sourceOf(name);
    return maker && makings.includes(maker) ? { name, maker, ancestors: ancestorsOf(maker, earlier, credentials) } : [];
  });
  return named.flatMap((inner) => {
    // A version or a total of the owner's may fit the peer's own thing just as well.
    const source = inner.maker.capture?.[inner.name.slice("vars.".length)] ?? "";
    const isId = isOneOfAKind(source) || namesIn(step.path.split("?")[0]).includes(inner.name);
    const holders = named.filter(({ maker }) => inner.ancestors.includes(maker));
    const line = makings.filter((one) => holders.some(({ maker, ancestors }) => [maker, ...ancestors].includes(one)));
    if (!isId || line.length === 0 || line.some(asksToJoin)) return [];
    const used = [...line, step].flatMap(namesSentBy);
    const deeds = line.map((one) => capturingOnly(one, used));
    const owns = capturedBy(deeds).filter((name) => holders.some((holder) => holder.name === name));
    return { ...identityFor(step, earlier, stranger, nth), deeds, owns };
  });
}
