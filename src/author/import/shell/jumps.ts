/** `exit`, `return`, `break` and `continue`. One that depends on a condition is not taken, so that no request is lost. */

type Block = "shell" | "function" | "loop" | "turn";

const LEAVES = new Map<string, Block>([
  ["exit", "shell"],
  ["return", "function"],
  ["break", "loop"],
  ["continue", "turn"],
]);

export class Jumps {
  /** How many times a loop may or may not have been cut short. */
  doubts = 0;
  /** The blocks and conditions around the command that is being read, outermost first. */
  readonly #around: (Block | "condition")[] = ["shell"];
  /** The index of the block that is being left. */
  #leaving: number | undefined;

  get isUnderWay(): boolean {
    return this.#leaving !== undefined;
  }

  within(block: Block | "condition", follow: () => Buffer): Buffer {
    const index = this.#around.push(block) - 1;
    const output = follow();
    this.#around.pop();
    if (this.#leaving === index) this.#leaving = undefined;
    return output;
  }

  perhaps(follow: () => Buffer): Buffer {
    return this.within("condition", follow);
  }

  /** Takes the jump, and says whether `program` is one. */
  perform(program: string, [levels = "1"]: string[]): boolean {
    const block = LEAVES.get(program);
    if (!block) return false;
    const index = this.#around.lastIndexOf(block);
    const isOfLoop = block === "loop" || block === "turn";
    const isSure = index > this.#around.lastIndexOf("condition") && (!isOfLoop || levels === "1");
    if (isSure) this.#leaving = index;
    else if (isOfLoop) this.doubts++;
    return true;
  }
}
