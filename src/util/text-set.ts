/** Shorter texts cannot be looked for. */
const PREFIX_LENGTH = 3;

/** Finds any of many texts within another. A regular expression of thousands of choices is slow, or does not compile. */
export class TextSet {
  readonly #texts = new Set<string>();
  /** By prefix: the lengths of the texts that have it, longest first. */
  readonly #lengths = new Map<string, number[]>();

  get size(): number {
    return this.#texts.size;
  }

  add(text: string): void {
    if (text.length < PREFIX_LENGTH) return;
    this.#texts.add(text);
    const prefix = text.slice(0, PREFIX_LENGTH);
    const lengths = this.#lengths.get(prefix) ?? [];
    if (lengths.includes(text.length)) return;
    this.#lengths.set(
      prefix,
      [...lengths, text.length].sort((a, b) => b - a),
    );
  }

  /** From the left, without overlaps, and the longest at each place. */
  *findIn(whole: string): Generator<{ text: string; index: number }> {
    if (this.size === 0) return;
    for (let index = 0; index < whole.length; index++) {
      const lengths = this.#lengths.get(whole.slice(index, index + PREFIX_LENGTH));
      const text = lengths?.map((length) => whole.slice(index, index + length)).find((part) => this.#texts.has(part));
      if (text === undefined) continue;
      yield { text, index };
      index += text.length - 1;
    }
  }
}
