import type { Engine } from "./engine.js";

/** Text that may change a setting. It finds the name of a custom one, which `pg_settings` does not list. */
const SETS =
  /(?:^|;|\*\/)\s*(?:(?:re)?set\s+(?:session\s+|local\s+)?"?([\w.]+)|discard\b)|set_config\s*\(\s*'?([\w.]*)/gim;

function quote(text: string): string {
  return `E'${text.replace(/['\\]/g, "\\$&")}'`;
}

/** Swaps the backend's settings from one session's to the next. Sessions that set nothing cost nothing. */
export class SharedSettings {
  /** What the backend has, as JSON. */
  #current = "{}";
  #mayDiffer = false;
  readonly #unlisted = new Set(["role"]);

  constructor(private readonly engine: Engine) {}

  restore(settings: Record<string, string>): void {
    if (JSON.stringify(settings) === this.#current) return;
    this.#current = JSON.stringify(settings);
    this.engine.ask("RESET ALL");
    this.engine.ask("RESET ROLE");
    for (const [name, value] of Object.entries(settings)) {
      this.engine.ask(`SELECT set_config(${quote(name)}, ${quote(value)}, false)`);
    }
  }

  /** Is shown each statement that runs. */
  notice(source: string): void {
    for (const [, set, configured] of source.matchAll(SETS)) {
      this.#mayDiffer = true;
      const name = set ?? configured;
      if (name?.includes(".")) this.#unlisted.add(name);
    }
  }

  /** The settings now, if they may have changed since the last call. */
  changed(): Record<string, string> | undefined {
    if (!this.#mayDiffer) return undefined;
    this.#mayDiffer = false;
    const json = this.engine.ask(`
      SELECT json_object_agg(name, current_setting(name)) FROM (
        SELECT name FROM pg_settings WHERE source = 'session' AND name NOT LIKE 'transaction%'
        UNION ALL
        SELECT name FROM unnest(ARRAY[${[...this.#unlisted].map(quote).join()}]) name
        WHERE current_setting(name, true) NOT IN ('', 'none')
      ) changed`);
    const settings: Record<string, string> = JSON.parse(json || "{}");
    this.#current = JSON.stringify(settings);
    return settings;
  }
}
