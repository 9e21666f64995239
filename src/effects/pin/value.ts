/** One pattern for a value that a row or a call had in two runs. */

import { asText, isPlaceholder, parseTemplate, type TemplatePart, writeTemplate } from "../../core/template.js";
import { type Both, mapBoth, nameOfWhole } from "../../match/noise/known.js";
import { leafPatterns, typedPlaceholder } from "../../match/noise/leaf.js";
import { type Noise, stillHolds } from "../../match/noise/noise.js";
import { secretKindOf } from "../../match/secret-names.js";
import { digestOf, isDigest } from "../../util/digest.js";
import { equalJson, isObject, type Json, member } from "../../util/json.js";
import { fitValue } from "../fit-value.js";
import { mayBeCounted, termOf } from "../moments.js";
import { A_HASH, isSecretValue, looksHashed, optionIn, splitAtSecrets } from "../secrets.js";
import { type GeneratedIds, holdsId, namesOwner } from "./ids.js";

/** A longer text is pinned by its digest, unless it has noise in it. */
const READABLE_LENGTH = 1000;

/** How a password's hash begins, less the variant that a library's upgrade may change: `$2` for `$2b$`, `pbkdf2`. */
const HASH_SCHEME = /^(\$\d|\$?(pbkdf2|scrypt|argon2|bcrypt))(?=[\w-]{0,16}[$:])/;

/** A number after the word that says whose id it is: `order-7`, `/orders/7`, `Order #7`. */
const NUMBER_IN_TEXT = /(?<=(?<word>[A-Za-z_]{0,40})[-_/:#= ]{0,2})(?<![A-Za-z\d.])\d+(?![A-Za-z\d]|\.\d)/g;

const ANY_STRING = { name: "any.string" };

export interface Place {
  /** The column's or the field's name, and then those above it. */
  names: string[];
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
    /** The text of the file's requests. A date that one of them names is fixed. */
    private readonly sent: string,
  ) {
    this.#leafPattern = leafPatterns(null, noise);
  }

  /** Whether what was pinned before can stay. */
  holds(old: Json | undefined, values: Both<Json>): old is Json {
    return (
      old !== undefined &&
      stillHolds(
        asText(old),
        this.noise,
        (run, scope) => fitValue("", old, values[run], { scope, now: this.noise.now }).differences.length === 0,
      )
    );
  }

  pin(values: Both<Json>, place: Place): Json {
    const [a, b] = values;
    const { old } = place;
    if (!isObject(old) && !Array.isArray(old) && this.holds(old, values)) return old;
    if (isObject(a) && isObject(b)) {
      const keys = Object.keys(a).filter((key) => Object.hasOwn(b, key) && this.noise.redactor.find(key).length === 0);
      const pinned = (key: string): Json =>
        this.pin([a[key] ?? null, b[key] ?? null], {
          names: [key, ...place.names],
          old: isObject(old) ? member(old, key) : undefined,
        });
      return Object.fromEntries(keys.map((key) => [writeTemplate([key]), pinned(key)]));
    }
    if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
      return a.map((item, i) =>
        this.pin([item, b[i] ?? null], {
          ...place,
          names: [...optionIn(a[i - 1]), ...place.names],
          old: Array.isArray(old) ? old[i] : undefined,
        }),
      );
    }
    const flaky = this.noise.flaky.length;
    const pattern = this.#leaf(values, place);
    if (pattern !== undefined && this.noise.flaky.length === flaky) return pattern;
    this.unsteady.push(place.names[0] ?? "");
    return typedPlaceholder(values);
  }

  #leaf(values: Both<Json>, { names, references }: Place): Json | undefined {
    const [a, b] = values;
    const [label = ""] = names;
    const isId = equalJson(a, b) && /^\d{1,18}$/.test(asText(a)) && (references || holdsId(label));
    const id = isId && this.ids.nameOf(asText(a), { label, references }, this.noise.knowns);
    if (id) return writeTemplate([id]);
    const term = termOf(values, this.noise.now);
    if (term) return term;
    if (typeof a === "string" && typeof b === "string") return this.#text([a, b], names);
    return isSecretValue(a, names) ? typedPlaceholder(values) : this.#leafPattern(values, [label]);
  }

  #text(texts: Both<string>, names: string[]): Json | undefined {
    const [a, b] = texts;
    const [label = ""] = names;
    if (isDigest(a) || isDigest(b)) return a === b ? a : undefined;
    const whole = nameOfWhole(texts, [], this.noise.knowns);
    if (whole) return writeTemplate([{ name: whole }]);
    if (mayBeCounted(a, this.noise.now) && !this.sent.includes(a.slice(0, "YYYY-MM-DD".length)))
      return typedPlaceholder(texts);
    // A hash keeps its scheme, so that a password which is stored as it was typed does not pass for one.
    const [scheme, other] = mapBoth(texts, (text) => HASH_SCHEME.exec(text)?.[0] ?? "");
    if (!scheme && secretKindOf(label) === "password" && texts.every(looksHashed)) return A_HASH;
    if (isSecretValue(a, names) || (scheme && a !== b) || this.#hidesSecret(a))
      return writeTemplate([scheme === other ? scheme : "", ANY_STRING]);
    const named = this.#betweenSecrets(texts, label);
    if (!named) return undefined;
    const parts = joinRandomParts(named, a).flatMap((part) =>
      typeof part === "string" ? this.#withIds(part, label) : [part],
    );
    return a.length > READABLE_LENGTH && parts.every((part) => typeof part === "string")
      ? digestOf(a)
      : writeTemplate(parts);
  }

  /** Whether these are bytes with a declared secret in them. */
  #hidesSecret(text: string): boolean {
    return text.startsWith("\\x") && this.noise.redactor.find(Buffer.from(text.slice(2), "hex").toString()).length > 0;
  }

  #betweenSecrets(texts: Both<string>, label: string): TemplatePart[] | undefined {
    const [first, second] = mapBoth(texts, splitAtSecrets);
    const patterns = first.pieces.map((piece, i) => this.#leafPattern([piece, second.pieces[i] ?? ""], [label]));
    if (first.pieces.length !== second.pieces.length || !patterns.every((pattern) => typeof pattern === "string"))
      return undefined;
    const secretAt = (i: number): TemplatePart => {
      const name = nameOfWhole([first.secrets[i] ?? "", second.secrets[i] ?? ""], [], this.noise.knowns);
      return name ? { name } : ANY_STRING;
    };
    return patterns.flatMap((pattern, i) => [...(i > 0 ? [secretAt(i - 1)] : []), ...parseTemplate(pattern)]);
  }

  #withIds(text: string, label: string): TemplatePart[] {
    return replaceMatches(text, NUMBER_IN_TEXT, ({ 0: id, groups, index }) => {
      const word = groups?.word ?? "";
      // A reference such as `p-1` that a request spells out.
      if (word && this.sent.includes(`"${text.slice(text.lastIndexOf(word, index), index)}${id}"`)) return undefined;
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
