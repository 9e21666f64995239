import { call } from "./api.js";
import { count, element, setText } from "./page.js";

type State = "cold" | "compiling" | "stale" | "warm";

interface Card {
  state: State;
  sources: number;
  card: string | null;
  compiled_at: string | null;
  notes: { path: string; note: string }[];
}

/** Fetches and shows the state of the agent and the card. Neither request starts any work. */
export async function refreshVoice(): Promise<void> {
  const [card, { agent }] = await Promise.all([call<Card>("/card"), call<{ agent: string | null }>("/health")]);
  showChip("agent", agent ? "installed" : "missing", agent ?? "No agent installed");
  showChip("card-state", card.state, `Card ${card.state}`);
  setText("card-summary", summary(card));
  setText("card-text", card.card ?? "");
  element("card-details").hidden = card.card === null;
  element("card-notes").replaceChildren(
    ...card.notes.map(({ path, note }) =>
      Object.assign(document.createElement("li"), { textContent: `${path}, ${note}` }),
    ),
  );
}

function showChip(id: string, state: string, text: string): void {
  const chip = element(id);
  chip.hidden = false;
  chip.dataset.state = state;
  setText(id, text);
}

function summary({ state, sources, compiled_at, notes }: Card): string {
  const files = count(sources, "source");
  switch (state) {
    case "cold":
      return sources > 0
        ? `Your first draft compiles it from ${files}.`
        : "The sources folder has no writing in it yet.";
    case "compiling":
      return `The agent is reading ${files}.`;
    case "stale":
      return "Your sources have changed. The next draft compiles it again.";
    case "warm": {
      const when = new Date(compiled_at ?? 0).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
      return `From ${files}, ${when}.${notes.length > 0 ? ` ${notes.length} skipped or shortened.` : ""}`;
    }
  }
}
