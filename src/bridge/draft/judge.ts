import { stripVTControlCharacters } from "node:util";
import type { Reply } from "../agents/runner.js";
import { Problem, type ProblemCode } from "../problem.js";
import { hasDeclineMark } from "./decline-mark.js";

const APOLOGY = "(?:(?:i'm|i am) (?:\\w+ )?(?:sorry|afraid)|sorry|i apologi[sz]e|unfortunately)[,.]? (?:but )?";
const UNABLE = "(?:i (?:can't|cannot|won't(?: be able to)?|will not)|(?:i'm|i am) (?:unable|not able|not going) to)";
const TASK = "(?:help|assist|comply|fulfill?|complete|write|draft|generate|create|produce|provide)(?: you)?(?: with)?";
const WRITING = "(?: (?:write|writing|draft|drafting|create|creating|generate|generating))?";
const IT = "(?:that|this)(?: (?:kind|type|sort) of)?(?: (?:content|message|text|draft|email|reply))?(?: for you)?";
/**
 * A model declining the request itself, in its first sentence. People decline things too ("Sorry, I can't help with
 * the move"), so the sentence must name nothing else.
 */
const REFUSALS = [
  `^(?:${APOLOGY})?${UNABLE} ${TASK}${WRITING} ${IT}(?:[.!]|$|,? (?:as|because) (?:it|that) (?:would|could|involves))`,
  `^(?:${APOLOGY})?(?:${UNABLE} ${TASK}|i (?:must|have to) decline) (?:that|this) request(?:[.!,]| because| as|$)`,
  `^(?:${APOLOGY})?as an ai(?: language model| model| assistant)?,? ${UNABLE}`,
].map((pattern) => new RegExp(pattern, "i"));
/** In characters. A longer reply went on to say something, whatever its opening. */
const LONGEST_REFUSAL = 400;

const VISIBLE = /[^\s\p{Cf}]/u;
const MEANINGFUL = /[\p{L}\p{N}\p{Extended_Pictographic}]/u;
const GARBLED = /[^\P{Cc}\t\n\r]|\uFFFD/gu;
/** A stray bad character is a typo; more than this share of them is not text. */
const GARBLED_SHARE = 0.05;

/** A reply as it should be shown. Some local models colour their output even into a pipe. */
export function tidy(text: string): string {
  return stripVTControlCharacters(text).trim();
}

/** Why a reply cannot be used, as a 422 that carries it untouched; or undefined for a good one. */
export function flawIn({ text: raw, stop }: Reply): Problem | undefined {
  const flaw = (code: ProblemCode, detail: string): Problem => new Problem(code, detail, { raw_text: raw });
  const text = tidy(raw);
  if (stop === "refused" || isRefusal(text)) return flaw("draft_refused", "The agent declined the request.");
  if (stop === "truncated") return flaw("draft_truncated", "The agent's reply reached its length limit.");
  if (!VISIBLE.test(text)) return flaw("draft_empty", "The agent finished, but its reply was empty.");
  if (!MEANINGFUL.test(text) || (text.match(GARBLED)?.length ?? 0) > text.length * GARBLED_SHARE) {
    return flaw("draft_unparseable", "The agent's reply has no words in it, or is not text.");
  }
  return undefined;
}

function isRefusal(text: string): boolean {
  if (hasDeclineMark(text)) return true;
  return text.length <= LONGEST_REFUSAL && REFUSALS.some((pattern) => pattern.test(text.replaceAll("’", "'")));
}
