import type yaml from "js-yaml";
import { lineFinder } from "./lines.js";

/** A document, a key, a value or an item. `start` may be at white space or comments before it. */
export interface YamlNode {
  value: unknown;
  start: number;
  end: number;
}

/** Follows one run of js-yaml, which keeps no positions itself, and notes where each key and item is. */
export class YamlPositions {
  readonly documents: YamlNode[] = [];
  readonly #open = [{ start: 0, children: this.documents }];
  readonly #children = new Map<unknown, YamlNode[]>();
  readonly #lineOfOffset: (offset: number) => number;

  /** `onMapping` is given each mapping as it ends, with its keys and values. */
  constructor(
    private readonly text: string,
    private readonly onMapping?: (mapping: YamlNode, children: YamlNode[]) => void,
  ) {
    this.#lineOfOffset = lineFinder(text);
  }

  /** The parser's `listener` option. */
  readonly listener = (event: yaml.EventType, { position, kind, result }: yaml.State): void => {
    if (event === "open") {
      this.#open.push({ start: position, children: [] });
      return;
    }
    const { start = 0, children = [] } = this.#open.pop() ?? {};
    const node = { value: result, start, end: position };
    this.#open.at(-1)?.children.push(node);
    // A value that might have been a key closes twice, and the first time has its children.
    if ((kind !== "mapping" && kind !== "sequence") || this.#children.has(result)) return;
    this.#children.set(result, children);
    if (kind === "mapping") this.onMapping?.(node, children);
  };

  /** The line of a key in a mapping, or of an item in a list. Unknown for one that is empty or merged in. */
  lineOf(parent: unknown, key: string | number): number | undefined {
    const children = this.#children.get(parent) ?? [];
    const child = Array.isArray(parent)
      ? children.length === parent.length && children[Number(key)]
      : children.findLast((each) => this.isKey(each) && String(each.value) === String(key));
    return child ? this.lineAt(child) : undefined;
  }

  isKey({ end }: YamlNode): boolean {
    return /^[ \t]*:/.test(this.text.slice(end, end + 40));
  }

  lineAt({ start }: YamlNode): number {
    const blank = /(?:\s+|#.*)*/y;
    blank.lastIndex = start;
    blank.test(this.text);
    return this.#lineOfOffset(blank.lastIndex);
  }
}
