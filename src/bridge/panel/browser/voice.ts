import { agentTrouble, call, type Problem } from "./api.js";
import { count, element, setText, shortTime } from "./page.js";

type State = "cold" | "compiling" | "stale" | "warm";

interface Card {
  state: State;
  sources: number;
  card: string | null;
  compiled_at: string | null;
  notes: { path: string; note: string }[];
}

/** By the ready probe's reason. */
const TROUBLES: Record<string, string> = {
  "not-logged-in": "is not logged in",
  "rate-limited": "is at its limit",
  "compile-timeout": "is timing out",
  "draft-timeout": "is timing out",
};

/** Fetches and shows the state of the agent and the card. No request starts any work. */
export async function refreshVoice(): Promise<void> {
  const [card, { agent }, trouble] = await Promise.all([
    call<Card>("/card"),
    call<{ agent: string | null }>("/health"),
    agentTrouble(),
  ]);
  if (!agent) showChip("agent", "failing", "No agent installed");
  else if (trouble) showChip("agent", "failing", `${agent} ${TROUBLES[trouble] ?? "is failing"}`);
  else showChip("agent", "installed", agent);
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

/** With no bridge to ask, nothing is known of the agent or the card. */
export function showOutage({ status, code }: Problem): void {
  const words = code === "other_voice" ? "Bridge serves other sources" : "Bridge not answering";
  showChip("agent", "failing", status === 401 ? "Locked" : words);
  element("card-state").hidden = true;
  setText("card-summary", "Its state is not known just now.");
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
      const when = shortTime(compiled_at ?? "");
      return `From ${files}, ${when}.${notes.length > 0 ? ` ${notes.length} skipped or shortened.` : ""}`;
    }
  }
}
