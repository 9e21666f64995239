import { TextSet } from "../util/text-set.js";

/** What a response has shown, and a report must not. */
export interface Concealed {
  values: string[];
  /** Names of JSON fields. By these a value is hidden however it is escaped, and when a repeat of the request gets another. */
  fields: string[];
}

const MASK = "[redacted]";

/** It may be a word of the report's own, such as `failed`, or a part of some other value. */
const ORDINARY = /^(.{0,7}|[a-z _-]{0,23})$/s;

/** A member with a string, a number or a list. Within a JSON string its quotes have backslashes before them. */
const MEMBER = /(?<!\\)(\\{0,7})"([^"\\]{1,200})\1"\s*:\s*/g;

function valueAfter(text: string, start: number, backslashes: string): string | undefined {
  const quote = `${backslashes}${backslashes}"`;
  const value = new RegExp(`${quote}.*?(?<!\\\\)${quote}|-?\\d[\\d.]*|\\[[^\\]{]*\\]`, "y");
  value.lastIndex = start;
  return value.exec(text)?.[0];
}

/** Hides values that were learnt from responses. To find one of these in a response is no news, so it only hides. */
export class Concealer {
  readonly #forms = new TextSet();
  readonly #values = new Set<string>();
  readonly #fields = new Set<string>();

  /** `formsOf` gives the ways in which a value may be spelled. */
  constructor(private readonly formsOf: (value: string) => string[]) {}

  get isEmpty(): boolean {
    return this.#forms.size + this.#fields.size === 0;
  }

  add({ values, fields }: Concealed): void {
    for (const field of fields) this.#fields.add(field);
    for (const value of values) {
      if (value === "" || this.#values.has(value)) continue;
      this.#values.add(value);
      const quoted = JSON.stringify(value);
      const twiceEscaped = JSON.stringify(quoted.slice(1, -1)).slice(1, -1);
      for (const form of ORDINARY.test(value) ? [quoted] : [...this.formsOf(value), twiceEscaped])
        this.#forms.add(form);
    }
  }

  text(text: string): string {
    return this.#withoutValues(this.#withoutFields(text));
  }

  #withoutFields(text: string): string {
    if (this.#fields.size === 0) return text;
    let [shown, from] = ["", 0];
    for (const { 0: head, 1: backslashes = "", 2: name = "", index } of text.matchAll(MEMBER)) {
      const start = index + head.length;
      const value = index >= from && this.#fields.has(name) && valueAfter(text, start, backslashes);
      if (!value) continue;
      shown += `${text.slice(from, start)}${backslashes}"${MASK}${backslashes}"`;
      from = start + value.length;
    }
    return shown + text.slice(from);
  }

  #withoutValues(text: string): string {
    let [shown, from] = ["", 0];
    for (const { text: form, index } of this.#forms.findIn(text)) {
      const isQuoted = form.startsWith('"') && form.endsWith('"');
      const isKey = isQuoted && text[index + form.length] === ":";
      if (isKey) continue;
      shown += text.slice(from, index) + (isQuoted ? `"${MASK}"` : MASK);
      from = index + form.length;
    }
    return shown + text.slice(from);
  }
}
