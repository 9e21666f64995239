import { parseTemplate, type TemplatePart, writeTemplate } from "../../core/template.js";
import { type Json, type JsonObject, mapKeys, mapLeaves } from "../../util/json.js";
import { mapValues } from "../../util/objects.js";
import type { Call } from "../call.js";
import { hasMark, splitAtMarks, type Unknown } from "../marks.js";
import type { Chain } from "./chain.js";
import type { Secrets } from "./secrets.js";
import { wordsOf } from "./words.js";

/** Puts a reference in place of each mark: to a capture where the script picked from an answer, or else to a variable. */
export class ScriptValues {
  readonly #captures = new Map<number | undefined, Record<string, string>>();

  constructor(
    private readonly chain: Chain,
    private readonly secrets: Secrets,
    private readonly notes: Set<string>,
  ) {}

  /** What later calls pick from this one's answer is added to `captures`. */
  learn({ id }: Call, captures: Record<string, string>): void {
    if (id !== undefined) this.#captures.set(id, captures);
  }

  fill(step: JsonObject): JsonObject {
    const inLeaf = (leaf: Json): Json => (typeof leaf === "string" ? this.#fillText(leaf) : leaf);
    return mapValues(step, (value) => mapKeys(mapLeaves(value, inLeaf), (key) => this.#fillText(key)));
  }

  #fillText(text: string): string {
    if (!hasMark(text)) return text;
    const parts = parseTemplate(text).flatMap((part): TemplatePart[] =>
      typeof part === "string"
        ? splitAtMarks(part).flatMap((piece) =>
            typeof piece === "string" ? piece : parseTemplate(this.#reference(piece)),
          )
        : [part],
    );
    return writeTemplate(parts);
  }

  #reference({ name = "", maker, answer, selector }: Unknown): string {
    const captures = this.#captures.get(answer);
    if (captures && selector) {
      const known = Object.keys(captures).find((variable) => captures[variable] === selector);
      return `\${{ vars.${known ?? this.chain.capture(captures, selector, wordsOf(name))} }}`;
    }
    if (maker) this.notes.add(`The script gets ${name} from ${maker}, which a drill cannot do by itself.`);
    return this.secrets.variable(name);
  }
}
