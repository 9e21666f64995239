/** Sends writes again and again, each time in a way that adds rows. */
import { passes } from "../../criteria/answers.js";
import { countOf } from "../../effects/places.js";
import { addedIn, bareName } from "../../explore/excuses.js";
import { touches } from "../../explore/names-used.js";
import { type Variation, variationsOf } from "../../explore/variations.js";
import type { RequestStep } from "../../model/drill.js";
import type { Caller } from "../client/caller.js";
import type { Round } from "./round.js";
import type { Stop } from "./visit.js";

/** The tables that the write adds to, and if its `users` look at some of them, only those. An upsert adds an audit row each time. */
function tablesFilled({ clean }: Stop, users: Stop[]): string[] {
  const all = addedIn(clean).map(bareName);
  const calls = users.flatMap((user) => user.clean.calls).filter(({ call }) => !call.startsWith("INSERT"));
  const used = all.filter((table) => calls.some((call) => touches(call, [table])));
  return used.length > 0 ? used : all;
}

export class Repeater {
  /** For each write, the variations that have not failed yet. */
  readonly #writes: { variations: Variation[]; tables: string[] }[];

  /** Each of `writes` may use what those before it capture. `user` is the request that they are sent for. */
  constructor(
    writes: Stop[],
    user: Stop,
    private readonly round: Round,
    private readonly spoil: () => void,
  ) {
    this.#writes = writes.map((write, index) => ({
      variations: variationsOf(write.step),
      tables: tablesFilled(write, [...writes.slice(index + 1), user]),
    }));
  }

  /** Sends each for the nth time. Gives them as they were sent, or nothing if one did not work. */
  async repeat(nth: number, caller: Caller): Promise<RequestStep[] | undefined> {
    const sent: RequestStep[] = [];
    for (const { variations, tables } of this.#writes) {
      while (variations[0] && !(await this.#works(variations[0], nth, caller, tables))) variations.shift();
      if (!variations[0]) return undefined;
      sent.push(variations[0](nth));
    }
    return sent;
  }

  async #works(variation: Variation, nth: number, caller: Caller, tables: string[]): Promise<boolean> {
    const countRows = async (): Promise<number> =>
      countOf(addedIn(await this.round.read()).filter((row) => tables.includes(bareName(row))));
    const before = await countRows();
    const { answer } = (await this.round.sendKeeping(variation(nth), caller)).exchange;
    if (answer.status === null || answer.status === 429) this.spoil();
    return passes(answer) && (tables.length === 0 || (await countRows()) > before);
  }
}
