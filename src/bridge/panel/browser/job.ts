import type { Listener, Problem, Progress } from "./api.js";
import { clearProblem, showProblem } from "./failure.js";
import { element, enable, setText } from "./page.js";
import { refreshVoice } from "./voice.js";

/** Does some slow work, and returns the words that say it is done. */
export type Job = (listener: Listener) => Promise<string>;

const PHASES: Record<Progress["phase"], string> = {
  compiling: "Compiling your voice card, which can take minutes…",
  queued: "Waiting for earlier drafts…",
  drafting: "Writing…",
};

let running: AbortController | undefined;
let last: Job | undefined;

/** Runs one job at a time, showing its progress and how it ended. */
export async function runJob(job: Job): Promise<void> {
  if (running) return;
  running = new AbortController();
  last = job;
  const { signal } = running;
  clearProblem();
  showBusy(true);
  try {
    setText("status", await job({ signal, onProgress: progressView() }));
  } catch (problem) {
    setText("status", signal.aborted ? "Cancelled." : "");
    if (!signal.aborted) showProblem(problem as Problem);
  }
  running = undefined;
  showBusy(false);
  refreshQuietly();
}

export function retryJob(): void {
  if (last) void runJob(last);
}

export function cancelJob(): void {
  running?.abort();
}

/** For refreshes that nobody asked for. If the bridge has gone, the user's next action will say so. */
export function refreshQuietly(): void {
  refreshVoice().catch(() => {});
}

function showBusy(busy: boolean): void {
  for (const id of ["submit", "rebuild", "retry"]) enable(id, !busy);
  // A button that is disabled loses the focus, which would leave a keyboard user nowhere.
  const stranded = document.activeElement === element("cancel");
  enable("cancel", busy);
  if (stranded) element("prompt").focus();
  if (busy && document.activeElement?.matches("button, body")) element("cancel").focus();
  element("progress").hidden = true;
  setText("clock", "");
}

function progressView(): (progress: Progress) => void {
  const bar = element<HTMLProgressElement>("progress");
  let shown: string | undefined;
  return ({ phase, elapsed_ms, budget_ms }) => {
    if (phase !== shown) refreshQuietly();
    shown = phase;
    setText("status", PHASES[phase]);
    setText("clock", `${minutes(elapsed_ms)} of ${minutes(budget_ms)} allowed`);
    bar.hidden = false;
    bar.value = elapsed_ms / budget_ms;
  };
}

function minutes(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
