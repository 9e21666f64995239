import type { AgentRunner } from "../agents/runner.js";
import { flawIn, tidy } from "../draft/judge.js";
import { causeOf, Problem, type ProblemCode } from "../problem.js";
import { cardPrompt } from "../prompts.js";
import { type Card, writeCard } from "./cache.js";
import { readSamples } from "./samples.js";
import { listSources } from "./sources.js";

export interface CardPlaces {
  sources: string;
  cardFile: string;
}

/** What to say of a flawed card, where the words for a flawed draft would mislead. */
const FLAWS: Partial<Record<ProblemCode, { detail: string; next_step: string }>> = {
  draft_empty: {
    detail: "The agent was asked to describe your sources, and its reply was empty.",
    next_step: "Try again. If it stays empty, check that the agent answers when you run it yourself.",
  },
  draft_refused: {
    detail: "The agent declined to describe your sources.",
    next_step: "Read its reason, take what it objects to out of the sources folder, then try again.",
  },
};

/** Has the agent write a new card. The file is touched only once there is a good card to put in it. */
export async function compileCard(
  places: CardPlaces,
  agent: AgentRunner,
  signal: AbortSignal,
  onText: (text: string) => void,
): Promise<Card> {
  const sources = listSources(places.sources);
  const { samples, notes } = await readSamples(places.sources, sources, signal);
  if (samples.length === 0) {
    const example = notes[0] ? ` For example, ${notes[0].path} was ${notes[0].note}.` : "";
    throw new Problem("sources_missing", `None of the sources holds any text.${example}`);
  }
  const reply = await agent.ask(cardPrompt(samples), signal, onText);
  const flaw = flawIn(reply);
  if (flaw) throw noCard(flaw);

  const card = { text: tidy(reply.text), compiledAt: new Date().toISOString(), sources, notes };
  await writeCard(places.cardFile, card).catch((error) => {
    throw new Problem("state_unwritable", `The card could not be saved (${causeOf(error)}).`);
  });
  return card;
}

function noCard({ code, message, extras }: Problem): Problem {
  const { detail, ...advice } = FLAWS[code] ?? { detail: message };
  return new Problem("card_compile_failed", detail, { ...extras, ...advice, reason: code });
}
