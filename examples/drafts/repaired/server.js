import { existsSync } from "node:fs";
import { ask, card, ensureCard, model, serve } from "../drafting.js";

const compileMs = Number(process.env.COMPILE_BUDGET_MS ?? 5000);
const draftMs = Number(process.env.DRAFT_BUDGET_MS ?? 2000);

serve({
  async health() {
    return existsSync(model)
      ? [200, { model: "ok", card: existsSync(card) ? "warm" : "cold" }]
      : [503, { model: "missing" }];
  },

  async draft(prompt) {
    let budget = "compile";
    let signal = AbortSignal.timeout(compileMs);
    try {
      await ensureCard(signal);
      budget = "draft";
      signal = AbortSignal.timeout(draftMs);
      const draft = await ask("draft", prompt, signal);
      if (draft !== "") return [200, { draft }];
      return [422, { detail: "The model's reply was empty. Reword the prompt.", raw_text: draft }];
    } catch {
      if (signal.aborted) return [504, { detail: `The ${budget} budget ran out. Try again.` }];
      return [502, { detail: "The model could not be run. Check that it is installed." }];
    }
  },
});
