import type { AgentRunner } from "../agents/runner.js";
import { type Caller, withinBudget } from "../budget.js";
import { Problem } from "../problem.js";
import { type Card, readCard, readHeader } from "./cache.js";
import { type CardPlaces, compileCard } from "./compile.js";
import { Flight } from "./flight.js";
import { listSources, type Stamp, sameSources } from "./sources.js";

export interface CardStatus {
  state: "cold" | "compiling" | "stale" | "warm";
  /** How many there are now, whatever the card was made from. */
  sources: number;
}

/** Knows whether the card is current, and compiles it, once for all who ask, when it is not. */
export class CardKeeper {
  private flight: Flight<Card> | undefined;

  constructor(
    private readonly settings: CardPlaces & { compileBudgetMs: number },
    private readonly agent: AgentRunner,
  ) {}

  /** Stats the sources and reads the cache's header. Probes call this, so it must never do more. */
  status(): CardStatus {
    return this.statusOf(readHeader(this.settings.cardFile));
  }

  /** The stored card, current or not. */
  stored(): CardStatus & { card: Card | undefined } {
    const card = readCard(this.settings.cardFile);
    return { ...this.statusOf(card), card };
  }

  /** A card that matches the sources, compiled now if need be. */
  async current(caller: Caller): Promise<Card> {
    const card = readCard(this.settings.cardFile);
    return card && sameSources(card.sources, listSources(this.settings.sources)) ? card : this.rebuild(caller);
  }

  /** Compiles a new card, or joins the compile that is under way. */
  async rebuild(caller: Caller): Promise<Card> {
    const { sources, compileBudgetMs } = this.settings;
    caller.signal.throwIfAborted();
    this.agent.require();
    if (listSources(sources).length === 0) {
      throw new Problem("sources_missing", "The sources folder has no Markdown or text files.");
    }
    if (!this.flight?.joinable) {
      this.flight = new Flight((abandoned) =>
        withinBudget("compile", compileBudgetMs, abandoned, (signal, note) =>
          compileCard(this.settings, this.agent, signal, note),
        ),
      );
    }
    caller.onPhase({ name: "compiling", startedAt: this.flight.startedAt, budgetMs: compileBudgetMs });
    return this.flight.join(caller.signal);
  }

  private statusOf(stored: { sources: Stamp[] } | undefined): CardStatus {
    const now = listSources(this.settings.sources);
    const sources = now.length;
    if (this.flight?.joinable) return { state: "compiling", sources };
    if (!stored) return { state: "cold", sources };
    return { state: sameSources(stored.sources, now) ? "warm" : "stale", sources };
  }
}
