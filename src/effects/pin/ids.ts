/**
 * A serial id is the same in every fresh run, until a scenario is added or a sequence skips a value. It also equals many
 * another small number. So an id is told by the table that it belongs to.
 */
import { asText, parseTemplate, type TemplatePart } from "../../core/template.js";
import type { Known } from "../../match/noise/known.js";
import { wordsIn } from "../../match/words.js";
import type { RequestStep } from "../../model/drill.js";
import type { Effect, RowEffect } from "../../model/effect.js";
import { groupBy } from "../../util/group.js";
import { type Json, keyOf, leavesOf } from "../../util/json.js";

const PERSON = /^(me|by|user|account|member|customer|person|people|owner|author|actor|creator|profile)$/;

/** Words that say that something is an id, and not whose. */
const ANYBODYS =
  /^(id|pk|key|ref|reference|idempotency|entity|object|record|resource|target|subject|aggregate|source|external)$/;

/** The words of a name, each in the singular: `order` and `item` for `OrderItems`. */
function nounsIn(name: string): string[] {
  return wordsIn(name).map((word) => word.replace(/ies$/, "y").replace(/(?<=ss|x)es$|(?<!s)s$/, ""));
}

/** What a name says that its value is the id of. Nothing for a bare `id`. */
function ownerIn(name: string): string | undefined {
  return nounsIn(name).findLast((word) => !ANYBODYS.test(word));
}

function isAlike(a: string | undefined, b: string | undefined): boolean {
  return a !== undefined && b !== undefined && (a === b || (PERSON.test(a) && PERSON.test(b)));
}

function generatedKeyOf({ kind, table, row }: RowEffect): string | undefined {
  const key = table.columns.find(({ isGenerated, isKey, name }) => isGenerated && (isKey || name === "id"));
  return kind === "added" && key ? asText(row[key.name] ?? null) : undefined;
}

function capturesInPlay({ capture = {}, path, json = null, form = {} }: RequestStep): Map<string, string[]> {
  const sent = leavesOf([path, json, form]).flatMap(({ leaf, path: place }) =>
    parseTemplate(asText(leaf)).flatMap((part) =>
      typeof part === "string" ? [] : { name: part.name, field: keyOf(place) },
    ),
  );
  const fields = [...groupBy(sent, ({ name }) => name)].map(([name, uses]): [string, string[]] => [
    name,
    uses.map(({ field }) => field),
  ]);
  return new Map([...Object.keys(capture).map((name): [string, string[]] => [`vars.${name}`, []]), ...fields]);
}

/** The ids that the steps of one file have made so far, and which of them each capture holds. */
export class GeneratedIds {
  readonly #made = new Map<string, Set<string>>();
  /** By the name of a capture: the tables whose id it may be. */
  readonly #origins = new Map<string, string[]>();
  /** By the name of each capture that the latest step takes or sends: the fields that it is sent in. */
  #inPlay = new Map<string, string[]>();

  /** Takes in a step, before anything of it is pinned. */
  learn(step: RequestStep, effects: Effect[], values: Readonly<Record<string, Json>>): void {
    const { capture = {}, path } = step;
    this.#inPlay = capturesInPlay(step);
    const made = effects.flatMap((effect) => {
      const id = effect.kind === "call" ? undefined : generatedKeyOf(effect);
      return effect.kind === "call" || id === undefined ? [] : { table: effect.table.name, id };
    });
    for (const { table, id } of made) this.#made.set(table, (this.#made.get(table) ?? new Set()).add(id));
    for (const name of Object.keys(capture)) {
      const tables = made.filter(({ id }) => id === asText(values[`vars.${name}`] ?? null)).map(({ table }) => table);
      const named = tables.filter((table) => isAlike(ownerIn(table), ownerIn(name)));
      const asked = tables.filter((table) => nounsIn(path).includes(ownerIn(table) ?? ""));
      this.#origins.set(`vars.${name}`, [named, asked, tables].find(({ length }) => length > 0) ?? []);
    }
  }

  /**
   * What stands for `id` at a place called `label`: a capture, or a placeholder if a step made it. The id of a row that
   * was there from the start stands for itself.
   */
  nameOf(
    id: string,
    { label, references }: { label: string; references?: string },
    knowns: Known[],
  ): TemplatePart | undefined {
    const owner = ownerIn(references ?? label);
    const isOwner = (table: string): boolean =>
      references ? table === references : owner === undefined || isAlike(ownerIn(table), owner);
    const equal = knowns.filter(
      ({ name, values }) => name.startsWith("vars.") && values.every((value) => asText(value) === id),
    );
    const originsOf = ({ name }: Known): string[] => this.#origins.get(name) ?? [];
    const isNamedSo = ({ name }: Known): boolean => {
      const own = ownerIn(name.slice("vars.".length));
      return own === owner || isAlike(own, owner) || own === ownerIn(label);
    };
    const isSentAs = ({ name }: Known): boolean =>
      owner !== undefined && !!this.#inPlay.get(name)?.some((field) => ownerIn(field) === owner);
    // A bare `id` may be any table's, so a capture that the step has nothing to do with is taken only if no other fits.
    const tables = [...this.#made.values()].filter((ids) => ids.has(id)).length;
    const isMeant = ({ name }: Known): boolean => owner !== undefined || tables < 2 || this.#inPlay.has(name);
    const ofOwner = equal.filter((known) => originsOf(known).some(isOwner) && isMeant(known));
    const capture =
      ofOwner.findLast(isNamedSo) ??
      ofOwner.at(-1) ??
      equal.findLast(isSentAs) ??
      equal.findLast((known) => originsOf(known).length === 0 && isNamedSo(known));
    if (capture) return { name: capture.name };
    return [...this.#made].some(([table, ids]) => isOwner(table) && ids.has(id)) ? { name: "any.number" } : undefined;
  }
}

/** Whether a column or a field of this name holds an id. */
export function holdsId(label: string): boolean {
  return /^(ids?|pk|by|ref|reference|key|user|owner|customer|order|account)$/.test(wordsIn(label).at(-1) ?? "");
}

/** Whether a word before a number in a text can say whose id that is. */
export function namesOwner(word: string): boolean {
  return ownerIn(word) !== undefined;
}
