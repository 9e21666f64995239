import type { Problem } from "./api.js";
import { askForToken, hideLock } from "./lock.js";
import { count, element, isTyping, setText } from "./page.js";
import { readable } from "./readable.js";

/** By `code`, or a card's `reason`: where the bridge's words are meant for the author of a script. */
const PLAINER: Record<string, Partial<Problem>> = {
  empty_prompt: { title: "The prompt is empty", detail: "", next_step: "Say in Prompt what to write." },
  request_too_large: { detail: "The prompt and the context come to more than 2 MiB." },
  "card draft_empty": { title: "The agent wrote nothing for the voice card" },
  "card draft_refused": { title: "The agent declined to write the voice card" },
};

let shown: Problem | undefined;

export function shownProblem(): Problem | undefined {
  return shown;
}

export function showProblem(problem: Problem): void {
  if (problem.status === 401) askForToken(problem);
  else explain(problem);
}

function explain(problem: Problem): void {
  if (element("desk").hidden) hideLock();
  shown = problem;
  const emptyPrompt = problem.errors?.some(({ pointer }) => pointer === "/prompt");
  const key = emptyPrompt ? "empty_prompt" : problem.reason ? `card ${problem.reason}` : problem.code;
  const { title, detail, next_step } = { ...problem, ...PLAINER[key] };
  const box = element("problem");
  box.hidden = false;
  box.dataset.status = String(problem.status ?? "");
  setText("problem-title", title);
  setText("problem-detail", readable(detail));
  const log = element("problem-log");
  setText(
    log,
    readable((problem.code === "card_compile_failed" ? problem.raw_text : problem.stderr_tail) ?? "").trim(),
  );
  // A program's last words are the ones that say why.
  log.scrollTop = problem.stderr_tail ? log.scrollHeight : 0;
  // What scrolls must be within reach of the keyboard.
  for (const part of [element("problem-detail"), log]) part.tabIndex = part.scrollHeight > part.clientHeight ? 0 : -1;
  const wait = problem.retry_after_s ? ` It asks for ${count(problem.retry_after_s, "second")}.` : "";
  element("problem-next").replaceChildren(...withCode(next_step + wait));
  if (emptyPrompt) element("prompt").ariaInvalid = "true";
  if (isTyping()) return;
  if (emptyPrompt) element("prompt").focus();
  else box.scrollIntoView({ block: "nearest" });
}

export function clearProblem(): void {
  shown = undefined;
  element("problem").hidden = true;
  element("prompt").ariaInvalid = null;
}

/** Sets `commands` in a code face. */
function withCode(text: string): (Node | string)[] {
  const code = (textContent: string): Node => Object.assign(document.createElement("code"), { textContent });
  return text.split("`").map((part, index) => (index % 2 === 1 ? code(part) : part));
}
