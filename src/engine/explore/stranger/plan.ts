/** Which requests are sent as a second user, who owns nothing. */
import { passes } from "../../../criteria/answers.js";
import { canBeSentAt, stepsBefore } from "../../../explore/names-used.js";
import { hasOwnCredentials, isSignedIn } from "../../../explore/stranger/credentials.js";
import { namedVars, withoutLiteralIds } from "../../../explore/stranger/naming.js";
import { nestedPeersFor } from "../../../explore/stranger/nested.js";
import { isOpenToAnyUser } from "../../../explore/stranger/newcomer.js";
import { type Peer, peerFor } from "../../../explore/stranger/peer.js";
import { asReadBy, type Thing, tablesTouched, thingsMadeBy, thingsShown } from "../../../explore/stranger/things.js";
import type { Config } from "../../../model/config.js";
import type { RequestStep } from "../../../model/drill.js";
import type { Survey } from "../survey.js";
import type { Stop } from "../visit.js";
import { type Naming, type Recognition, StrangerTrial } from "./trial.js";

const thingsOf = (stops: Stop[]): Thing[] => stops.flatMap(({ step, clean }) => thingsMadeBy(step, clean));

/** `isNew` is told whether the request names something of its own scenario's. */
export function planStranger(
  stop: Stop,
  { path, stops }: Survey,
  { stranger, before: opening }: Config,
  recognition: Recognition,
  isNew: (how: string) => boolean,
): StrangerTrial[] {
  if (!stranger) return [];
  const { step, position, clean } = stop;
  const names = Object.keys(stranger.headers);
  const isUsers = ({ clean: { exchange } }: Stop): boolean =>
    passes(exchange.answer) && isSignedIn(exchange.request.headers, names);
  if (!isUsers(stop) || hasOwnCredentials(step)) return [];

  const before = stepsBefore(path, position);
  const earlier = stops.filter((other) => other.position < position);
  const made = thingsOf(earlier);
  const namingAmong = (steps: RequestStep[], named: Thing[], isOwn: boolean, sent: RequestStep): Naming | undefined => {
    const vars = namedVars(sent, steps, names);
    const { ids } = withoutLiteralIds(sent, named, clean.calls);
    return vars.length + ids.length > 0 ? { vars, named, isOwn } : undefined;
  };
  const { kind, method, at } = step;
  const signingIn = opening.filter((one) => one.kind === "request");
  const naming =
    namingAmong(before, thingsOf(earlier.filter((other) => before.includes(other.step))), true, step) ??
    namingAmong(signingIn, made, false, { kind, method, at, path: step.path });
  const things = made.map((thing) => asReadBy(clean.calls, thing));
  const swept = naming ? [] : tablesTouched(clean, made);
  const isListing = thingsShown(clean.exchange.answer, things).length > 0;
  if (!(naming || isListing || swept.length > 0)) return [];
  const commands = path.steps.slice(0, position).flatMap((one) => (one.step.kind === "run" ? one.step : []));
  // A conflict is no matter of rights.
  const isLetIn = ({ clean: { exchange } }: Stop): boolean => passes(exchange.answer) || exchange.answer.status === 409;
  const refused = before.filter((one) => !earlier.some((other) => other.step === one && isLetIn(other)));
  const isOpen = !!naming && isOpenToAnyUser(step, [...opening, ...commands, ...before], stranger.headers, refused);
  if (!isNew(`${naming?.isOwn} ${isOpen}`)) return [];
  const signedIn = stops.filter(
    (other) => other !== stop && isUsers(other) && canBeSentAt(path, position, other.position, other.step),
  );
  const isMaking = (other: Stop): boolean =>
    isUsers(other) && other.isRestorable && other.clean.effects.some((effect) => effect.kind === "added");
  const makings = before.filter((one) => earlier.some((other) => other.step === one && isMaking(other)));
  const peers = (nth: number): Peer[] => {
    const given: Parameters<typeof peerFor> = [step, [...signingIn, ...before], makings, stranger.headers, nth];
    const peer = isOpen ? undefined : peerFor(...given);
    return naming?.isOwn ? [...(peer ? [peer] : []), ...nestedPeersFor(...given)] : [];
  };
  return [new StrangerTrial(stop, { naming, things, swept, isOpen, peers }, { stranger, signedIn, recognition })];
}
