import { unescape as percentDecode } from "node:querystring";
import { MIN_SECRET_LENGTH, Redactor } from "../../core/redactor.js";
import { hasMark } from "../marks.js";
import { isCredential, isOrdinary, isPassword, repeatsPassword } from "./credentials.js";
import { freeName, wordsOf } from "./words.js";

/** A value that is all of `$NAME` or `${NAME}`. */
export const SHELL_VARIABLE = /^\$(?:([A-Z_][A-Z\d_]*)|\{([A-Z_][A-Z\d_]*)\})$/;

/** Long and mixed, to pass most rules for new passwords. */
const STAND_IN = "Made-up-passw0rd!";

export interface SecretsSettings {
  /** The values of the variables that the project lists under `secrets`. */
  declared: Record<string, string>;
  /** The variables that the project sets or declares, which nobody needs to be told of. */
  provided: string[];
  /** Whether the project's files spell the value out already, so that hiding it would protect nothing. */
  isCommitted(value: string): boolean;
  /** What `env.X` reads. */
  env: Record<string, string | undefined>;
}

/** Keeps credentials out of a drill by putting `${{ env.NAME }}` in their place. */
export class Secrets {
  /** The variables that the drill needs and the project does not declare, with their values where known. */
  readonly needed = new Map<string, string | undefined>();
  readonly notes = new Set<string>();
  /** How many passwords were made up. */
  madeUp = 0;
  readonly #replacements = new Map<string, string>();
  readonly #sought: { value: string; finder: Redactor; replacement: string }[] = [];
  /** Credentials that other text may equal by chance, with what stands for each. */
  readonly #ordinary = new Map<string, string>();

  constructor(private readonly settings: SecretsSettings) {
    for (const [name, value] of Object.entries(settings.declared)) {
      this.#replacements.set(value, `\${{ env.${name} }}`);
      this.#seek(value, `\${{ env.${name} }}`, true);
    }
  }

  /**
   * What stands for `value` if the field `name` holds a credential. A password that the call `chooses`, as a sign-up
   * does, can be any password, so it gets a made-up one and the drill needs no variable.
   */
  replace(name: string, value: string, chooses: boolean): string | undefined {
    if (value === "" || hasMark(value)) return undefined;
    const known = this.#replacements.get(value);
    if (!isCredential(name)) {
      const isDeclared = value.length >= MIN_SECRET_LENGTH && Object.values(this.settings.declared).includes(value);
      return isDeclared || repeatsPassword(name) ? known : undefined;
    }
    if (known || this.settings.isCommitted(value)) return known;

    const isNew = chooses && isPassword(name);
    const replacement = isNew ? `${STAND_IN}${this.madeUp++ || ""}` : this.#use(this.#variableFor(name, value), value);
    this.#replacements.set(value, replacement);
    this.#seek(value, replacement, false);
    return replacement;
  }

  /** The reference for a value that is all of `$NAME` or `${NAME}`. */
  expand(value: string): string | undefined {
    const [, bare, name = bare] = SHELL_VARIABLE.exec(value) ?? [];
    return name && this.variable(name);
  }

  /** The reference for a variable of the environment. */
  variable(name: string): string {
    return this.#use(name, this.settings.env[name]);
  }

  /** Replaces the known credentials that cannot stand in `text` by chance, and notes those that can and do. */
  scrub(text: string, isInUrl = false): string {
    const say = (replacement: string, rest: string): unknown =>
      this.notes.add(`The value of ${/env\.(\w+)/.exec(replacement)?.[1] ?? "a password"} ${rest}`);
    for (const [value, replacement] of this.#ordinary) {
      if (!text.replace(/\$\{\{.*?\}\}/g, "").includes(value)) continue;
      say(replacement, "is also ordinary text in the drill, and stays there. Check that this gives nothing away.");
    }
    return this.#sought.reduce((rest, { value, finder, replacement }) => {
      const pieces = finder.split(rest);
      if (pieces.length > 1 && !(isInUrl ? percentDecode(rest) : rest).includes(value)) {
        say(replacement, "stood encoded in a request, and the drill sends it plain.");
      }
      return pieces.join(replacement);
    }, text);
  }

  /** A file can hold no reference, so there the known credentials are blanked. Latin-1 keeps every other byte. */
  blank(bytes: Buffer): Buffer {
    const text = this.#sought.reduce(
      (rest, { finder }) => finder.split(rest).join("[redacted]"),
      bytes.toString("latin1"),
    );
    return Buffer.from(text, "latin1");
  }

  #seek(value: string, replacement: string, isDeclared: boolean): void {
    if (isOrdinary(value, isDeclared)) {
      if (value.length >= MIN_SECRET_LENGTH) this.#ordinary.set(value, replacement);
      return;
    }
    const finder = new Redactor();
    for (const form of [value, Buffer.from(value).toString("latin1")]) finder.add(replacement, form);
    this.#sought.push({ value, finder, replacement });
    // One credential may be the start of another.
    this.#sought.sort((a, b) => b.value.length - a.value.length);
  }

  #use(variable: string, value: string | undefined): string {
    if (!this.settings.provided.includes(variable)) this.needed.set(variable, value);
    return `\${{ env.${variable} }}`;
  }

  /** A variable that holds the value already, or else a free one named after the field. */
  #variableFor(name: string, value: string): string {
    const { env, provided } = this.settings;
    const holders = [...provided, ...Object.keys(env).filter(isCredential)];
    const words = wordsOf(name).filter((word) => word !== "x" && !/^\d/.test(word));
    const isTaken = (one: string): boolean => this.needed.has(one) || env[one] !== undefined;
    return holders.find((one) => env[one] === value) ?? freeName(words.join("_").toUpperCase(), isTaken, "_");
  }
}
