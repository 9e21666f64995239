import { toUSVString } from "node:util";
import { isObject } from "../util/json.js";
import { unicodeEscape } from "../util/text.js";
import { type Concealed, Concealer } from "./concealer.js";

/** A shorter value would match ordinary text, so it can be neither hidden nor called a leak. */
export const MIN_SECRET_LENGTH = 4;

/** The base64 text that encodes `secret` alone, at each of the three offsets it can have in a longer value. */
function base64Forms(secret: string): string[] {
  const length = Buffer.byteLength(secret);
  const inner = [0, 1, 2].map((offset) =>
    Buffer.from(" ".repeat(offset) + secret)
      .toString("base64")
      .slice(Math.ceil((offset * 8) / 6), Math.floor(((offset + length) * 8) / 6)),
  );
  const forms = [Buffer.from(secret).toString("base64"), ...inner].filter((form) => form.length >= 8);
  return forms.flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_"), encodeURIComponent(form)]);
}

/** The value as it is, and in its URL, JSON, HTML and base64 forms. */
export function spellingsOf(secret: string): string[] {
  const json = JSON.stringify(secret).slice(1, -1);
  const html = secret
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
  // The encoders throw on half a surrogate pair, which a response may hold.
  const whole = toUSVString(secret);
  const urls = [encodeURIComponent(whole), encodeURI(whole), new URLSearchParams({ "": secret }).toString().slice(1)];
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= 16);
  return [
    secret,
    ...lines,
    ...lines.map((line) => JSON.stringify(line).slice(1, -1)),
    json,
    json.replaceAll("/", "\\/"),
    json.replace(/[^ -~]/g, unicodeEscape),
    json.replace(/[<>&]/g, unicodeEscape),
    ...["'", "&#39;", "&#x27;"].map((apostrophe) => html.replaceAll("'", apostrophe)),
    ...urls,
    ...urls.map((url) => url.replace(/%../g, (code) => code.toLowerCase())),
    ...base64Forms(secret),
  ];
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

/** Knows the run's secrets, also in their URL, JSON, HTML and base64 forms. All output goes through it. */
export class Redactor {
  readonly #labels = new Map<string, string>();
  readonly #concealer = new Concealer(spellingsOf);
  #pattern: RegExp | undefined;

  add(label: string, secret: string): void {
    if (secret.length < MIN_SECRET_LENGTH || this.#labels.has(secret)) return;
    for (const form of spellingsOf(secret)) this.#labels.set(form, label);
    const longestFirst = [...this.#labels.keys()].sort((a, b) => b.length - a.length);
    this.#pattern = new RegExp(longestFirst.map(escapeRegExp).join("|"), "g");
  }

  /** Hides these in all output from now on. `find` and `split` take no notice of them. */
  conceal(concealed: Concealed): void {
    this.#concealer.add(concealed);
  }

  /** The labels of the secrets that `text` holds. */
  find(text: string): string[] {
    const forms = (this.#pattern && text.match(this.#pattern)) ?? [];
    return [...new Set(forms.flatMap((form) => this.#labels.get(form) ?? []))];
  }

  /** The pieces of `text` between its secrets. */
  split(text: string): string[] {
    return this.#pattern ? text.split(this.#pattern) : [text];
  }

  text(text: string): string {
    const shown = this.#pattern ? text.replace(this.#pattern, (form) => `[redacted ${this.#labels.get(form)}]`) : text;
    return this.#concealer.text(shown);
  }

  /** A copy of plain data with every string redacted. */
  deep<T>(value: T): T {
    if (!this.#pattern && this.#concealer.isEmpty) return value;
    if (typeof value === "string") return this.text(value) as T;
    if (Array.isArray(value)) return value.map((item) => this.deep(item)) as T;
    if (!isObject(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.deep(item)])) as T;
  }
}
