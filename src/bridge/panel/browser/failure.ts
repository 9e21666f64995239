import type { Problem } from "./api.js";
import { count, element, setText } from "./page.js";

/** Shows a problem in its own words. A 401 gets a screen of its own, and whatever was typed waits behind it. */
export function showProblem(problem: Problem): void {
  if (problem.status === 401) {
    setText("unlock-title", problem.title);
    setText("unlock-detail", problem.code === "token_missing" ? "This tab has not been given it." : problem.detail);
    showScreen("unlock");
    return;
  }
  if (element("desk").hidden) showScreen("desk");
  const box = element("problem");
  box.hidden = false;
  box.dataset.status = String(problem.status ?? "");
  setText("problem-title", problem.title);
  setText("problem-code", [problem.status, problem.code].join(" ").trim());
  setText("problem-detail", problem.detail);
  const words = problem.code === "card_compile_failed" ? problem.raw_text : problem.stderr_tail;
  setText("problem-log", words ?? "");
  const wait = problem.retry_after_s ? ` It asks for ${count(problem.retry_after_s, "second")}.` : "";
  element("problem-next").replaceChildren(...withCode(problem.next_step + wait));
  if (problem.errors?.some(({ pointer }) => pointer === "/prompt")) {
    element("prompt").ariaInvalid = "true";
    element("prompt").focus();
  }
}

export function clearProblem(): void {
  element("problem").hidden = true;
  element("prompt").ariaInvalid = null;
}

export function showScreen(screen: "desk" | "unlock"): void {
  element("desk").hidden = screen !== "desk";
  element("unlock").hidden = screen !== "unlock";
  element(screen === "desk" ? "prompt" : "token").focus();
}

/** Sets `commands` in a code face. */
function withCode(text: string): (Node | string)[] {
  const code = (textContent: string): Node => Object.assign(document.createElement("code"), { textContent });
  return text.split("`").map((part, index) => (index % 2 === 1 ? code(part) : part));
}
