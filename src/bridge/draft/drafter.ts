import type { AgentRunner } from "../agents/runner.js";
import { type Caller, withinBudget } from "../budget.js";
import type { CardKeeper } from "../card/keeper.js";
import { Problem } from "../problem.js";
import { type DraftRequest, draftPrompt } from "../prompts.js";
import { flawIn, tidy } from "./judge.js";
import { Queue } from "./queue.js";

/** Each agent is a process of some hundred megabytes. */
const AGENTS_AT_ONCE = 4;
/** Running, queued, or waiting for the card. */
const MOST_DRAFTS = 32;

/** Takes a request from the card, through the queue and the agent, to a draft that is fit to use. */
export class Drafter {
  private readonly queue = new Queue(AGENTS_AT_ONCE);
  private admitted = 0;

  constructor(
    private readonly cards: CardKeeper,
    private readonly agent: AgentRunner,
    private readonly budgetMs: number,
  ) {}

  async draft(request: DraftRequest, caller: Caller): Promise<string> {
    this.agent.require();
    if (this.admitted >= MOST_DRAFTS) {
      throw new Problem("busy", `${MOST_DRAFTS} drafts are under way or waiting already.`, { retry_after_s: 5 });
    }
    this.admitted++;
    try {
      const card = await this.cards.current(caller);
      return await this.write(draftPrompt(card.text, request), caller);
    } finally {
      this.admitted--;
    }
  }

  /** The request's clock starts here. Were it shared with the compile, a first draft would be a coin flip. */
  private async write(prompt: string, caller: Caller): Promise<string> {
    const clock = { startedAt: performance.now(), budgetMs: this.budgetMs };
    if (this.queue.full) caller.onPhase({ name: "queued", ...clock });
    const reply = await withinBudget("request", this.budgetMs, caller.signal, (signal, note) =>
      this.queue.run(signal, () => {
        caller.onPhase({ name: "drafting", ...clock });
        return this.agent.ask(prompt, signal, (text) => {
          note(text);
          caller.onText(text);
        });
      }),
    );
    const flaw = flawIn(reply);
    if (flaw) throw flaw;
    return tidy(reply.text);
  }
}
