import { unescape as percentDecode } from "node:querystring";
import { escapeTemplate } from "../../core/template.js";
import type { HeaderList } from "../../util/http.js";
import { isNumber, type Json, keyOf, mapKeys, mapLeaves } from "../../util/json.js";
import type { Call } from "../call.js";
import { soleUnknown } from "../marks.js";
import { type Chain, isDistinctive } from "./chain.js";
import { isCredential, isPassword } from "./credentials.js";
import type { Secrets } from "./secrets.js";

/** A named value in text that is not taken apart. Each form has two groups: the name and the value. */
const NAMED_FORMS = [
  /"([\w-]{1,64})"\s*:\s*"((?:[^"\\]|\\.)*)(?=")/g,
  // GraphQL.
  /(?<=[\s({,])(\w{1,64})\s*:\s*"(\w(?:[^"\\]|\\.)*)(?=")/g,
  /<(?:\w+:)?([\w-]{1,64})>([^<]+)(?=<\/)/g,
  // The query of an address, and then a form.
  /(?<=[?&])(?<=\?[^\s"'<]{0,500})([\w[\]-]{1,64})=([^&\s"'<#]+)/g,
  /(?<=^|&)([\w[\]-]{1,64})=([^&\s]+)/g,
];

/** The password in `postgres://me:password@host`. */
const LOGIN = /(?<=:\/\/[^\s:/@]{0,64}:)[^\s/@"]+(?=@)/g;

const SIGN_UP = /\/(sign-?up|register|registrations?|users|accounts)\/?$/i;

/** By the scheme of an Authorization header, the name that its credential goes by. */
const SCHEMES: Record<string, string> = { bearer: "token", token: "token", basic: "basic auth" };

/** Turns the values of one call into a drill's text, with references for ids and credentials. */
export class Rewriter {
  readonly #path: string;
  readonly #query: string | undefined;
  readonly #choosesPassword: boolean;

  constructor(
    private readonly call: Call,
    private readonly chain: Chain,
    private readonly secrets: Secrets,
  ) {
    [, this.#path = "", this.#query] = /^([^?]*)(?:\?(.*))?$/s.exec(call.path) ?? [];
    const accepted = (call.response?.status ?? 0) < 400;
    this.#choosesPassword = call.method === "POST" && SIGN_UP.test(this.#path) && accepted;
  }

  /** The path and the query. */
  target(): string {
    const redirected = this.#query && isDistinctive(this.#query) && this.chain.link(`${this.#path}?${this.#query}`, []);
    if (redirected) return redirected;
    const path = this.#path.split("/").map((segment, index, all) => {
      const value = percentDecode(segment);
      return this.chain.link(value, all.slice(index - 1, index)) ?? this.#expand(value) ?? this.#plain(segment);
    });
    const location = path.some((segment) => segment.startsWith("${{")) ? undefined : this.#located(path);
    const query = this.#query?.split("&").map((pair) => {
      const [[name, value] = ["", ""]] = new URLSearchParams(pair);
      const reference = this.#expand(value, name) ?? this.#reference(name, value);
      return reference ? `${pair.split("=")[0]}=${reference}` : this.#plain(pair);
    });
    return (location ?? path.join("/")) + (query ? `?${query.join("&")}` : "");
  }

  header(name: string, value: string): string {
    const [, scheme, credential] = (name === "authorization" && /^(\w+) +(.+)$/.exec(value)) || [];
    if (!scheme || !credential) return this.#expand(value, name) ?? this.field(name, value);
    return this.chain.link(value, []) ?? `${scheme} ${this.field(SCHEMES[scheme.toLowerCase()] ?? name, credential)}`;
  }

  cookies(cookies: HeaderList): string {
    return cookies
      .map(([name, value]) =>
        // A variable may hold the name as well as the value.
        soleUnknown(name) && !value ? name : `${name}=${this.chain.link(value, [name]) ?? this.header(name, value)}`,
      )
      .join("; ");
  }

  /** A named piece of text, such as a form's field. */
  field(name: string, value: string): string {
    return this.#reference(name, value) ?? this.text(value);
  }

  json(json: Json): Json {
    const rewritten = mapLeaves(json, (leaf, path) => {
      const name = keyOf(path);
      if (isNumber(leaf)) {
        const link = this.chain.link(String(leaf), this.#context(name), true);
        if (!link && isPassword(name)) this.secrets.notes.add(`The ${name} is a number, so it stays in the drill.`);
        return link ?? leaf;
      }
      // A whole-value reference keeps the type that was captured, so "7" cannot be tied to 7.
      return typeof leaf === "string" ? (this.#reference(name, leaf, false) ?? this.text(leaf)) : leaf;
    });
    return mapKeys(rewritten, (key) => this.#plain(key));
  }

  /** Free text, in which an id or a credential may stand anywhere. */
  text(text: string): string {
    const hide = (whole: string, name: string, value: string): string => {
      const isHidden = /(?<!\$)\$\{\{/.test(value);
      const reference = isCredential(name) && !isHidden ? this.#reference(name, value) : undefined;
      return reference ? whole.slice(0, -value.length) + reference : whole;
    };
    const named = NAMED_FORMS.reduce((rest, form) => rest.replace(form, hide), escapeTemplate(text));
    const hidden = named.replace(LOGIN, (password) => hide(password, "url password", password));
    const linked = hidden.replace(/[\w-]{8,}(\.[\w-]+)*/g, (word) =>
      word === text ? word : (this.chain.link(word, []) ?? word),
    );
    return this.secrets.scrub(linked);
  }

  /** An id that no body gave may have come in a Location header, as after a form is posted. */
  #located(segments: string[]): string | undefined {
    const end = segments.findLastIndex((segment) => /^\d+$/.test(segment) || isDistinctive(segment)) + 1;
    const location = end > 0 && this.chain.link(segments.slice(0, end).join("/"), ["location"]);
    return location ? [location, ...segments.slice(end)].join("/") : undefined;
  }

  #expand(value: string, name = ""): string | undefined {
    const { hasVariables } = this.call;
    return hasVariables === true || (hasVariables && isCredential(name)) ? this.secrets.expand(value) : undefined;
  }

  #reference(name: string, value: string, wantsNumber?: boolean): string | undefined {
    return (
      (isCredential(name) ? this.#expand(value, name) : undefined) ??
      this.chain.link(value, this.#context(name), wantsNumber) ??
      this.secrets.replace(name, value, this.#choosesPassword)
    );
  }

  /** A bare `id` is the id of what the path names. A field such as `order_count` is the id of nothing. */
  #context(name: string): string[] {
    if (name === "id") return this.#path.split("/");
    return /^[a-z]+$|^if-match$|(id|ids|slug|key|token|cursor|code|number|ref|version)$/i.test(name) ? [name] : [];
  }

  #plain(text: string): string {
    return this.secrets.scrub(escapeTemplate(text), true);
  }
}
