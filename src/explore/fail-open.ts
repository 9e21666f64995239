/**
 * A check that passes on the happy path leaves no trace in the answer or the effects. What gives it away is its place:
 * a read that the request makes before it acts, and then does just as well without.
 */
import { isRepeatable } from "../criteria/answers.js";
import { wordsIn } from "../match/words.js";
import type { CleanRun, SeenCall, Symptom, Trial } from "../model/explore.js";
import { unique } from "../util/group.js";
import type { Answer } from "../util/http.js";
import { leavesOf } from "../util/json.js";
import { bareName, isRow, type Standard } from "./excuses.js";
import { touches } from "./names-used.js";

/** The words of a table or a route that is asked who may do what. */
const PERMITS =
  /^(ban(s|ned)?|block(s|ed|list)?|(black|deny|allow)list(ed)?|revo(ked|cations?)|suspen(ded|sions?)|permissions?|acls?|grants?|roles?|member(s|ships?)|fraud|risk|sanctions?|authori[sz](e|ation)|introspect)$/;

/** The words of a table for which a default may well stand in. */
const HAS_DEFAULT =
  /^(caches?|flags?|features?|experiments?|settings?|configs?|configurations?|options?|pref(erence)?s?)$/;

/** The same, of a table or a condition that is asked whose a thing is, or whether there is room for one more. */
const LIMITS = /^(quotas?|limits|throttles?|idempoten(t|cy)|duplicates?|attempts|locked|disabled|balance|owner)$/;

/** The words of a table in which a caller's proof is looked up. */
const CREDENTIALS = /^(sessions?|tokens?|keys|credentials?)$/;

/** The words of a table that also says who is to be told of something. */
const AUDIENCE = /^(roles?|member(s|ships?))$/;

/** An ORM names every column, whichever it is after. A list up to this long was chosen. */
const CHOSEN_COLUMNS = 4;

const mentions = (text: string, words: RegExp): boolean => wordsIn(text).some((word) => words.test(word));

/** A driver reads the catalog by itself on a new connection. */
const readsTable = ({ call }: SeenCall): boolean => /^SELECT FROM (?!pg_)/.test(call);

const isLookup = (call: SeenCall): boolean => readsTable(call) || /^(GET|HEAD) \//.test(call.call);

const hasWorked = ({ outcome, way }: SeenCall): boolean => !way && outcome?.kind === "ok";

/** Whether the call is part of what the request is sent for, which a note of the user's last visit is not. */
function isWork({ dependency, isWrite, tables }: SeenCall, { effects, exchange }: CleanRun): boolean {
  if (!isWrite) return false;
  // What is written to MySQL shows only as a call.
  if (effects.length === 0) return tables.length > 0 && !isRepeatable(exchange.request);
  return effects.some((one) => one.dependency === dependency && (!isRow(one) || tables.includes(bareName(one))));
}

/** Whether the service got its answer after all: by asking again, or by asking somebody else. */
function isAskedAnew(failed: SeenCall, later: SeenCall[], all: SeenCall[], clean: CleanRun): boolean {
  const isExtra = ({ gist }: SeenCall): boolean => {
    const countIn = (calls: SeenCall[]): number => calls.filter((call) => call.gist === gist).length;
    return countIn(all) > countIn(clean.calls);
  };
  const asks = (call: SeenCall): boolean => isLookup(call) || (call.dependency !== failed.dependency && !call.isWrite);
  return later.some((call) => call.gist === failed.gist || (asks(call) && isExtra(call)));
}

/** A read whose result is in the answer was made for that, and an answer without it has another shape. */
function shapeOf(answer: Answer): string {
  const leaves = leavesOf(answer.status === null ? null : (answer.body.json ?? null));
  return String(unique(leaves.map(({ leaf, path }) => `${path.join(".")} ${leaf === null || typeof leaf}`)).sort());
}

const asksIfAny = ({ gist }: SeenCall): boolean => /\bselect (\?|exists\b|count\(|from\b)/i.test(gist);

function mayListAudience(lookup: SeenCall): boolean {
  return !asksIfAny(lookup) && wordsIn(lookup.call).every((word) => AUDIENCE.test(word) || !PERMITS.test(word));
}

/** Any other lookup may be of something that the request can do without, and that the drill's data has none of. */
function looksLikeCheck(failed: SeenCall, later: SeenCall[]): boolean {
  const { call, gist } = failed;
  const columns = /\bselect (.*?) from /i.exec(gist)?.[1]?.split(",") ?? [];
  const subject = [call, ...(columns.length <= CHOSEN_COLUMNS ? columns : []), / where .*/i.exec(gist)?.[0]].join(" ");
  const isWrittenNext = later.some(({ tables }) => touches(failed, tables));
  const isNamedSo = mentions(call, CREDENTIALS) || mentions(subject, PERMITS) || mentions(subject, LIMITS);
  return !mentions(call, HAS_DEFAULT) && (asksIfAny(failed) || isWrittenNext || isNamedSo);
}

/** For a trial that ended in the usual success, with the usual effects. */
export function failsOpen(
  { first: { calls, exchange } }: Trial,
  { usual, dependencies }: Standard,
): Symptom | undefined {
  const { once } = usual.baseline;
  const [clean] = once;
  const place = calls.findIndex(({ way }) => way);
  const failed = calls[place];
  if (!failed || !isLookup(failed) || failed.isBackground || failed.afterReplyMs > 0) return undefined;
  if (!dependencies.some(({ name, critical }) => name === failed.dependency && critical)) return undefined;

  const [earlier, later] = [calls.slice(0, place).filter(hasWorked), calls.slice(place + 1).filter(hasWorked)];
  if (isAskedAnew(failed, later, calls, clean)) return undefined;
  if (!once.some((run) => shapeOf(run.exchange.answer) === shapeOf(exchange.answer))) return undefined;

  const awaited = later.filter(({ isAwaited }) => isAwaited);
  const works = (call: SeenCall): boolean => isWork(call, clean);
  const isPermit = mentions(failed.call, PERMITS);
  const goesOn = clean.calls.some(works) ? awaited.some(works) : isPermit && awaited.some(readsTable);
  // Once some work is done, a lookup is more likely to serve what follows from it, such as a notice.
  const hasBegun = earlier.some(works);
  if (!goesOn || !(isPermit || (readsTable(failed) && !hasBegun))) return undefined;
  return {
    rule: "fails-open",
    isMild: isPermit ? hasBegun && mayListAudience(failed) : !looksLikeCheck(failed, later),
    cause: failed.dependency,
    atStake: [failed.call],
    missing: [],
    extra: [],
  };
}
