/** One pattern for a value that a row or a call had in two runs. */
import { asText, isPlaceholder, parseTemplate, type TemplatePart, writeTemplate } from "../../core/template.js";
import { type Both, mapBoth } from "../../match/noise/known.js";
import { leafPatterns, typedPlaceholder } from "../../match/noise/leaf.js";
import { type Noise, stillHolds } from "../../match/noise/noise.js";
import { isSecretName } from "../../match/secret-names.js";
import { digestOf, isDigest } from "../../util/digest.js";
import { equalJson, isNumber, isObject, type Json, member } from "../../util/json.js";
import { fitsValue } from "../fit.js";
import { PARAMETER } from "../show.js";
import { type GeneratedIds, holdsId, namesOwner } from "./ids.js";

/** A longer text is pinned by its digest, or if it has noise in it, as it is up to the second length. */
const [READABLE_LENGTH, PATTERN_LENGTH] = [1000, 16_000];

/** How a password's hash begins, less the variant that a library's upgrade may change: `$2` for `$2b$`, `pbkdf2`. */
const HASH_SCHEME = /^(\$\d|\$?(pbkdf2|scrypt|argon2|bcrypt))(?=[\w-]{0,16}[$:])/;

/** A number after the word that says whose id it is: `order-7`, `/orders/7`, `Order #7`. */
const NUMBER_IN_TEXT = /(?<=(?<word>[A-Za-z_]{0,40})[-_/:#= ]{0,2})(?<![A-Za-z\d.])\d+(?![A-Za-z\d]|\.\d)/g;

const ANY_STRING = { name: "any.string" };

export interface Place {
  /** The column's or the field's name. */
  label: string;
  /** The table that a column points at. */
  references?: string;
  /** What the step had pinned there. */
  old?: Json;
}

function isAnyString(part: TemplatePart): boolean {
  return typeof part !== "string" && part.name === ANY_STRING.name;
}

/** What two random tokens have in common between their ends is chance. */
function joinRandomParts(parts: TemplatePart[], text: string): TemplatePart[] {
  const [first, last] = [parts.findIndex(isAnyString), parts.findLastIndex(isAnyString)];
  const isChance = parts
    .slice(first, last)
    .every((part) => (typeof part === "string" ? part.length < 3 : isPlaceholder(part.name)));
  return first < last && isChance && !/\s/.test(text) ? [...parts.slice(0, first), ...parts.slice(last)] : parts;
}

/** The noise rules of responses, and beside them those for ids, secrets and long texts. */
export class ValuePinner {
  /** The labels of the values that differed in more than noise. */
  readonly unsteady: string[] = [];
  readonly #leafPattern: ReturnType<typeof leafPatterns>;

  constructor(
    private readonly noise: Noise,
    private readonly ids: GeneratedIds,
  ) {
    this.#leafPattern = leafPatterns(null, noise);
  }

  /** Whether what was pinned before can stay. */
  holds(old: Json | undefined, values: Both<Json>): old is Json {
    return old !== undefined && stillHolds(asText(old), this.noise, (run, scope) => fitsValue(old, values[run], scope));
  }

  pin(values: Both<Json>, place: Place): Json {
    const [a, b] = values;
    const { old } = place;
    if (!isObject(old) && !Array.isArray(old) && this.holds(old, values)) return old;
    if (isObject(a) && isObject(b)) {
      const keys = Object.keys(a).filter((key) => Object.hasOwn(b, key) && this.noise.redactor.find(key).length === 0);
      const pinned = (key: string): Json =>
        this.pin([a[key] ?? null, b[key] ?? null], { label: key, old: isObject(old) ? member(old, key) : undefined });
      return Object.fromEntries(keys.map((key) => [writeTemplate([key]), pinned(key)]));
    }
    if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
      return a.map((item, i) =>
        this.pin([item, b[i] ?? null], { ...place, old: Array.isArray(old) ? old[i] : undefined }),
      );
    }
    const flaky = this.noise.flaky.length;
    const pattern = this.#leaf(values, place);
    if (pattern !== undefined && this.noise.flaky.length === flaky) return pattern;
    this.unsteady.push(place.label);
    return typedPlaceholder(values);
  }

  #leaf(values: Both<Json>, place: Place): Json | undefined {
    const [a, b] = values;
    const isId = equalJson(a, b) && /^\d{1,18}$/.test(asText(a)) && (place.references || holdsId(place.label));
    const id = isId && this.ids.nameOf(asText(a), place, this.noise.knowns);
    if (id) return writeTemplate([id]);
    if (typeof a === "string" && typeof b === "string") return this.#text([a, b], place.label);
    return isNumber(a) && isSecretName(place.label)
      ? typedPlaceholder(values)
      : this.#leafPattern(values, [place.label]);
  }

  #text(texts: Both<string>, label: string): Json | undefined {
    const [a, b] = texts;
    if (isDigest(a) || isDigest(b) || a.length > PATTERN_LENGTH)
      return a !== b ? writeTemplate([ANY_STRING]) : isDigest(a) ? a : digestOf(a);
    const pattern = this.#leafPattern(texts, [label]);
    if (typeof pattern !== "string") return pattern;
    const parts = parseTemplate(pattern);
    const [first] = parts;
    if (parts.length === 1 && typeof first === "object" && !isPlaceholder(first.name)) return pattern;
    // A hash keeps its scheme, so that a password which is stored as it was typed does not pass for one.
    const [scheme, other] = mapBoth(texts, (text) => HASH_SCHEME.exec(text)?.[0] ?? "");
    if (a !== "" && (isSecretName(label) || (scheme && a !== b)))
      return writeTemplate([scheme === other ? scheme : "", ANY_STRING]);
    const named = joinRandomParts(parts, a)
      .flatMap((part) => (typeof part === "string" ? this.#withoutSecrets(part) : [part]))
      .flatMap((part) => (typeof part === "string" ? this.#withIds(part, label) : [part]));
    return a.length > READABLE_LENGTH && named.every((part) => typeof part === "string")
      ? digestOf(a)
      : writeTemplate(named);
  }

  #withoutSecrets(text: string): TemplatePart[] {
    return replaceMatches(text, PARAMETER, ([, key = ""]) => (isSecretName(key) ? [`${key}=`, ANY_STRING] : undefined));
  }

  #withIds(text: string, label: string): TemplatePart[] {
    return replaceMatches(text, NUMBER_IN_TEXT, ({ 0: id, groups }) => {
      const word = groups?.word ?? "";
      const owned = namesOwner(word) ? this.ids.nameOf(id, { label: word }, this.noise.knowns) : undefined;
      // A key is made of ids, whatever it calls them.
      const name =
        owned ?? (label === "idempotency-key" ? this.ids.nameOf(id, { label }, this.noise.knowns) : undefined);
      return name ? [name] : undefined;
    });
  }
}

function replaceMatches(
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => TemplatePart[] | undefined,
): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    const replacement = replace(match);
    if (!replacement) continue;
    parts.push(text.slice(done, match.index), ...replacement);
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}
