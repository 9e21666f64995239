import { unescape as percentDecode } from "node:querystring";
import { fieldsOf } from "../../match/html-fields.js";
import { withoutQuery } from "../../util/http.js";
import { describePath, isNumber, leavesOf } from "../../util/json.js";
import { type Call, describeCall } from "../call.js";
import { cookiesSet } from "./headers.js";
import { freeName, singular, wordsOf } from "./words.js";

/** A value in a response that a later request may send back. */
interface Offer {
  /** The `capture` of the step that got it. */
  captures: Record<string, string>;
  selector: string;
  /** The words of its variable's name. */
  words: string[];
  /** What it may be the id of. */
  nouns: string[];
  isNumber: boolean;
  variable?: string;
}

const ID_WORDS = ["id", "ids", "uuid", "slug", "key", "token", "cursor", "code", "number", "ref", "version", "etag"];

/** The response headers whose value a client is likely to send back. */
const OFFERED_HEADER = /^(etag|location)$|token|csrf|xsrf|-id$|^authorization$/;

/** So unlikely to recur by chance that it may be chained wherever it turns up. */
export function isDistinctive(value: string): boolean {
  return /^\S{8,}$/.test(value) && (/\d/.test(value) || /[a-z][A-Z].*[a-z][A-Z]/.test(value) || value.length >= 20);
}

function nounsOf(names: (string | number)[]): string[] {
  const words = names.flatMap((name) => (typeof name === "string" && /^[A-Za-z_-]+$/.test(name) ? wordsOf(name) : []));
  return words
    .filter((word) => !ID_WORDS.includes(word) && !["data", "result", "results"].includes(word))
    .map(singular);
}

/** Ties what a request sends to the earlier response that gave it, since ids and tokens differ on each fresh start. */
export class Chain {
  /** About values that could not be tied to their source. */
  readonly notes = new Set<string>();
  readonly #pages: { request: string; text: string }[] = [];
  readonly #offers = new Map<string, Offer[]>();
  readonly #sent = new Set<string>();
  readonly #variables: Set<string>;

  /** `reserved` are the variables that already exist. */
  constructor(reserved: string[]) {
    this.#variables = new Set(reserved);
  }

  /** Takes note of a call's response. Whatever a later request uses is added to `captures`. */
  learn({ method, path, response, returns }: Call, captures: Record<string, string>): void {
    const { headers = [], body } = response ?? {};
    if (body?.text && body.json === undefined)
      this.#pages.push({ request: describeCall({ method, path }), text: body.text });
    const resource = nounsOf(withoutQuery(path).split("/")).slice(-1);
    const offer = (value: string, selector: string, words: string[], nouns: string[], isNumber = false): void => {
      // What the client made up is only being echoed.
      if (this.#sent.has(value) && isDistinctive(value)) return;
      this.#offers.set(value, [...(this.#offers.get(value) ?? []), { captures, selector, words, nouns, isNumber }]);
    };

    for (const { leaf, path: at } of leavesOf(body?.json ?? returns ?? null)) {
      if (typeof leaf !== "string" && !isNumber(leaf)) continue;
      const words = wordsOf(String(at.findLast((key) => typeof key === "string") ?? "id"));
      const nouns = [...resource, ...nounsOf(at)];
      const isId = ID_WORDS.includes(words.at(-1) ?? "");
      const isGeneric = words.length === 1 && isId && words[0] !== "token";
      const name = isGeneric ? [...nouns.slice(-1), ...words] : words;
      if (isId || isDistinctive(String(leaf))) offer(String(leaf), describePath(at), name, nouns, isNumber(leaf));
    }
    for (const [name, value] of headers) {
      const words = wordsOf(name).filter((word) => word !== "x");
      const text = name === "location" ? value.replace(/^https?:\/\/[^/]+/, "") : value;
      if (OFFERED_HEADER.test(name)) offer(text, `header:${name}`, words, name === "etag" ? ["match"] : []);
    }
    for (const [name, value] of body?.json === undefined ? fieldsOf(body?.text ?? "") : []) {
      if (isDistinctive(value)) offer(value, `field:${name}`, wordsOf(name), []);
    }
    for (const [name, value] of cookiesSet(headers)) {
      for (const form of new Set([value, percentDecode(value)])) offer(form, `cookie:${name}`, wordsOf(name), []);
    }
  }

  /**
   * The reference that stands for `value`, if a response gave it. A short value such as `1` is taken only where
   * `context` (the field's name, or the path's segment before it) speaks of the same thing as the response did.
   */
  link(value: string, context: string[], wantsNumber?: boolean): string | undefined {
    const nouns = nounsOf(context);
    const words = context.flatMap(wordsOf).join();
    const offers = (this.#offers.get(value) ?? []).filter(({ isNumber }) => isNumber === (wantsNumber ?? isNumber));
    const related = offers.find((one) => one.words.join() === words || nouns.includes(one.nouns.at(-1) ?? ""));
    const offer = related ?? (isDistinctive(value) ? offers[0] : undefined);
    if (!offer) return void this.#remember(value);

    offer.variable ??= this.capture(offer.captures, offer.selector, offer.words);
    return `\${{ vars.${offer.variable} }}`;
  }

  /** Adds to a step's `captures`, under a free name that is made of `words`. */
  capture(captures: Record<string, string>, selector: string, words: string[]): string {
    const camel = words.map((word, index) => (index ? word.charAt(0).toUpperCase() + word.slice(1) : word));
    const variable = freeName(camel.join("").replace(/^\d+/, "") || "value", (name) => this.#variables.has(name));
    this.#variables.add(variable);
    captures[variable] = selector;
    return variable;
  }

  #remember(value: string): void {
    const page =
      value.length >= 16 &&
      isDistinctive(value) &&
      !this.#sent.has(value) &&
      this.#pages.find(({ text }) => text.includes(value));
    if (page)
      this.notes.add(
        `A request sends back a value from the text of ${page.request}, where \`capture\` cannot reach. If it changes on each start, the drill will not replay.`,
      );
    this.#sent.add(value);
  }
}
