/** The settings of a session that decide what its statements mean, and so have to hold while they are planned. */

import type { SqlValue } from "../../../model/call.js";
import { meaningOf, type Token } from "../../../util/sql/tokens.js";
import { quoteName } from "../sql/quote.js";
import { startupSettings } from "../wire/opening.js";

export interface SettingChange {
  kind: "setting";
  /** A number is the position of a parameter. With no name, every setting is reset. */
  name?: string | number;
  /** With no value, this setting is reset. */
  value?: string | number;
  local: boolean;
}

/** Those with a dot are the service's own, which row security policies read. */
const MATTERS = /^(search_path|role|datestyle|\w+\.[\w.]+)$/;

const MOST_SETTINGS = 100;

function readSet(tokens: Token[]): SettingChange {
  const local = tokens[1]?.code === "local";
  const words = tokens.slice(local || tokens[1]?.code === "session" ? 2 : 1);
  const split = words.findIndex(({ code }) => code === "=" || code === "to");
  // With neither, as in `SET ROLE x`, the name is one word. After `RESET` there is nothing but the name.
  const bareLength = tokens[0]?.code === "reset" ? words.length : 1;
  const nameLength = split > 0 ? split : bareLength;
  const written = words.slice(0, nameLength).map(meaningOf).join("").toLowerCase();
  const name = { schema: "search_path", authorization: "role" }[written] ?? written;
  const values = words.slice(split > 0 ? split + 1 : nameLength).filter(({ code }) => code !== ",");
  if (name === "all") return { kind: "setting", local };
  if (values.length === 0 || values[0]?.code === "default") return { kind: "setting", name, local };
  const items = values.map(meaningOf).map((item) => (name === "search_path" ? quoteName(item) : item));
  return { kind: "setting", name, value: items.join(", "), local };
}

/** Finds each `set_config(a, b, c)` whose arguments are constants or parameters. */
function readCalls(tokens: Token[]): SettingChange[] {
  const argument = (token: Token): string | number =>
    token.kind === "parameter" ? Number(token.text.slice(1)) - 1 : meaningOf(token);
  return tokens.flatMap((token, index) => {
    if (token.code !== "set_config") return [];
    const rest = tokens.slice(index + 2, index + 14);
    const [name, comma, value, , local] = rest.filter(({ code }, at) => code !== "::" && rest[at - 1]?.code !== "::");
    if (!name || comma?.code !== "," || !value || value.kind === "word") return [];
    return { kind: "setting", name: argument(name), value: argument(value), local: local?.code !== "false" };
  });
}

/** What one statement changes, by `SET`, `RESET`, `DISCARD ALL` or `set_config`. */
export function settingChanges(tokens: Token[]): SettingChange[] {
  const first = tokens[0]?.code;
  if (first === "set" || first === "reset") return [readSet(tokens)];
  if (first === "discard") return tokens[1]?.code === "all" ? [{ kind: "setting", local: false }] : [];
  return first === "select" && !tokens.some(({ code }) => code === "from") ? readCalls(tokens) : [];
}

/** Follows one connection's settings: those of its start, its session and its transaction. */
export class Settings {
  readonly #startup: Map<string, string>;
  readonly #session = new Map<string, string>();
  readonly #local = new Map<string, string>();
  /** Kept until a change, since each statement asks for it. */
  #current: [name: string, value: string][] | undefined;

  constructor(parameters: Map<string, string>) {
    this.#startup = new Map([...startupSettings(parameters)].filter(([name]) => MATTERS.test(name)));
  }

  current(): [name: string, value: string][] {
    this.#current ??= [...new Map([...this.#startup, ...this.#session, ...this.#local])];
    return this.#current;
  }

  apply(change: SettingChange, values: SqlValue[]): void {
    const [name, value] = [change.name, change.value].map((part) =>
      typeof part === "number" ? (values[part]?.toString() ?? "") : part,
    );
    this.#current = undefined;
    if (name === undefined) this.#session.clear();
    if (name === undefined || !MATTERS.test(name)) return;
    const scope = change.local ? this.#local : this.#session;
    this.#local.delete(name);
    if (value === undefined) scope.delete(name);
    else if (scope.has(name) || scope.size < MOST_SETTINGS) scope.set(name, value);
  }

  endTransaction(): void {
    this.#current = undefined;
    this.#local.clear();
  }
}
