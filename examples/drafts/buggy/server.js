import { access } from "node:fs/promises";
import { ask, ensureCard, model, serve } from "../drafting.js";

const budgetMs = Number(process.env.BUDGET_MS ?? 450);

serve({
  async health() {
    try {
      await access(model);
      await ensureCard(); // Bug: on a cold cache, the probe does the compiling.
      return [200, { model: "ok" }];
    } catch {
      return [503, { model: "missing" }];
    }
  },

  async draft(prompt) {
    const signal = AbortSignal.timeout(budgetMs); // Bug: one limit, in the middle of the time that compiling takes.
    try {
      await ensureCard(signal);
      const draft = await ask("draft", prompt, signal);
      if (draft === "") throw new Error("empty reply");
      return [200, { draft }];
    } catch {
      if (signal.aborted) return [504, { detail: `The draft took longer than ${budgetMs} ms.` }];
      return [500, "Internal Server Error"]; // Bug: the caller learns nothing.
    }
  },
});
