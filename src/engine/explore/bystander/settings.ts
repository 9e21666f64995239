/** Which second rows a write is tried beside. */
import { escapeTemplate } from "../../../core/template.js";
import { passes } from "../../../criteria/answers.js";
import { endsOrTurns, fatesInTablesOf } from "../../../explore/bystander.js";
import { capturedBy, capturingOnly, stepsBefore } from "../../../explore/names-used.js";
import { operationOf } from "../../../explore/operation.js";
import { type Headers, isSameUser, isSignedIn, sentAs } from "../../../explore/stranger/credentials.js";
import { namedVars, withSafeguards } from "../../../explore/stranger/naming.js";
import type { Config } from "../../../model/config.js";
import type { RequestStep } from "../../../model/drill.js";
import type { BystanderProof } from "../../../model/other-trial.js";
import { lowerCaseKeys } from "../../../util/objects.js";
import { makersOf } from "../makers.js";
import type { Survey } from "../survey.js";
import type { Stop } from "../visit.js";

export interface Setting {
  whose: BystanderProof["whose"];
  /** The write that made the row which the request is about. */
  maker: Stop;
  /** They make the second row. */
  groundwork: Stop[];
  /** The request, as it is then sent. */
  step: RequestStep;
  /** The captures by which the request names its thing, and which the groundwork makes anew. */
  renamed: string[];
  /** The stranger's credentials, if it sends all of this. */
  as?: Headers;
}

/** The same again for another thing: the maker, with as few of its own makers as it takes to get one. */
function withSibling({ step }: Stop, maker: Stop, named: string[], survey: Survey): Setting[] {
  const chain = [...makersOf(maker, survey), { ...maker, step: capturingOnly(maker.step, named) }];
  const from = chain.findLastIndex((one) => capturedBy([one.step]).some((name) => named.includes(name)));
  if (from < 0) return [];
  const groundwork = chain.slice(from);
  const renamed = capturedBy(groundwork.map((one) => one.step)).filter((name) => named.includes(name));
  return [{ whose: "thing", maker, groundwork, step, renamed }];
}

/** Another user does both to the same thing, as in following somebody and ceasing to. */
function withStranger(stop: Stop, maker: Stop, named: string[], survey: Survey, { stranger }: Config): Setting[] {
  if (!stranger || operationOf(maker.step) === operationOf(stop.step)) return [];
  const credentials = Object.keys(stranger.headers);
  const makerNames = namedVars(maker.step, stepsBefore(survey.path, maker.position), credentials);
  const isAboutSame = maker.step.path === stop.step.path || makerNames.some((name) => named.includes(name));
  const namesOwnRow = capturedBy([maker.step]).some((name) => named.includes(name));
  // All that hangs on a thing goes with it, whoever added that.
  const removesParent = makersOf(maker, survey).some(({ clean }) =>
    fatesInTablesOf(clean, stop.clean).some((effect) => endsOrTurns(effect, stop.clean.now)),
  );
  const areSignedIn = [stop, maker].every(({ clean }) => isSignedIn(clean.exchange.request.headers, credentials));
  const forStranger = (step: RequestStep): RequestStep => withSafeguards(capturingOnly(step, []), stranger.vars);
  const isStrangers = isSameUser(lowerCaseKeys(maker.step.headers ?? {}), stranger.headers);
  if (!isAboutSame || namesOwnRow || removesParent || !areSignedIn || isStrangers) return [];
  const groundwork = [{ ...maker, step: forStranger(maker.step) }];
  return [{ whose: "user", maker, groundwork, step: forStranger(stop.step), renamed: [], as: stranger.headers }];
}

/** The setting as it is sent. Of the owner's `cookie`s, the stranger keeps only those that guard against forgery. */
export function signedIn(setting: Setting, cookie: string): Setting {
  const { as, groundwork, step } = setting;
  if (!as) return setting;
  const sign = (one: RequestStep): RequestStep =>
    sentAs({ ...one, headers: { cookie: escapeTemplate(cookie), ...one.headers } }, as);
  return { ...setting, groundwork: groundwork.map((one) => ({ ...one, step: sign(one.step) })), step: sign(step) };
}

export function settingsFor(stop: Stop, survey: Survey, config: Config): Setting[] {
  if (!passes(stop.clean.exchange.answer)) return [];
  const earlier = stepsBefore(survey.path, stop.position);
  const named = namedVars(stop.step, earlier, Object.keys(config.stranger?.headers ?? {}));
  return survey.stops
    .filter(({ step, clean }) => earlier.includes(step) && fatesInTablesOf(clean, stop.clean).length > 0)
    .flatMap((maker) => [
      ...withSibling(stop, maker, named, survey),
      ...withStranger(stop, maker, named, survey, config),
    ]);
}
