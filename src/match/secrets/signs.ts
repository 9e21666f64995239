/** What shows one new value to be a secret. */
import type { SecretSign, StoredSecret } from "../../model/exposure.js";
import { TextSet } from "../../util/text-set.js";
import { isPlainName, secretKindOf } from "../secret-names.js";
import { snakeCase } from "../words.js";
import type { NewValue } from "./new-values.js";
import { canBeSecret, isDistinctive, knownFormatsIn } from "./values.js";

export interface Hit {
  sign: SecretSign;
  /** The secret, which may be only a part of the text. */
  value: string;
}

/** A shorter secret counts only where it is the whole value. */
const CONTAINED_LENGTH = 12;

/** Under these, `password` is the name of an input, and its value is something said about that. */
const ABOUT_FIELDS =
  /(^|_)(errors?|messages?|labels?|hints?|placeholders?|translations?|i18n|schema|validations?|rules|links|urls)$/;

export class StoredValues {
  readonly #signs = new Map<string, SecretSign>();
  readonly #long = new TextSet();

  constructor(byDependency: Record<string, StoredSecret[]>) {
    for (const [dependency, secrets] of Object.entries(byDependency)) {
      for (const { column, value } of secrets) {
        if (!isDistinctive(value)) continue;
        this.#signs.set(value, { kind: "stored", dependency, column });
        if (value.length >= CONTAINED_LENGTH) this.#long.add(value);
      }
    }
  }

  hitsIn(text: string): Hit[] {
    const values = this.#signs.has(text) ? [text] : Array.from(this.#long.findIn(text), (found) => found.text);
    return values.flatMap((value) => {
      const sign = this.#signs.get(value);
      return sign ? [{ sign, value }] : [];
    });
  }
}

function isNamedAsSecret({ path, inner = [], text, kind }: NewValue): boolean {
  if (kind === "key") return false;
  const [name = "", ...holders] = [...path, ...inner].filter((step) => typeof step === "string").reverse();
  const [holder = "", above] = holders;
  const secretKind = secretKindOf(name, holder) ?? (isPlainName(name) ? secretKindOf(holder, above) : undefined);
  if (!secretKind || holders.some((key) => ABOUT_FIELDS.test(snakeCase(key)))) return false;
  // `tokens: 1500` is a count.
  if (kind === "number") return /pass(word|code)$/i.test(name) && /^\d{4,}$/.test(text);
  // A passphrase is words, where under any other name words are a message.
  return canBeSecret(/phrase$/i.test(name) ? text.replaceAll(" ", "") : text, secretKind);
}

/** The most telling first. */
export function hitsIn(value: NewValue, stored: StoredValues): Hit[] {
  return [
    ...stored.hitsIn(value.text),
    ...knownFormatsIn(value.text).map(({ format, value }): Hit => ({ sign: { kind: "format", format }, value })),
    ...(isNamedAsSecret(value) ? [{ sign: { kind: "name" }, value: value.text } as const] : []),
  ];
}
