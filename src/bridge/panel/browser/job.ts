import type { Listener, Problem, Progress } from "./api.js";
import { checkBridge } from "./connection.js";
import { clearProblem, shownProblem, showProblem } from "./failure.js";
import { element, enable, setText } from "./page.js";
import { say, showPhase } from "./status.js";

/** Does some slow work, and returns the words that say it is done. */
export type Job = (listener: Listener) => Promise<string>;

const PHASES: Record<Progress["phase"], string> = {
  compiling: "Compiling your voice card, which can take minutes…",
  queued: "Waiting for earlier drafts…",
  drafting: "Writing…",
};

let running: AbortController | undefined;
let failure: { job: Job; problem: Problem } | undefined;

/** Runs one job at a time, showing its progress and how it ended. */
export async function runJob(job: Job): Promise<void> {
  if (running) return;
  running = new AbortController();
  const { signal } = running;
  clearProblem();
  showBusy(true);
  let ending = "";
  try {
    ending = await job({ signal, onProgress: progressView() });
  } catch (error) {
    failure = { job, problem: error as Problem };
    if (signal.aborted) ending = "Cancelled.";
    else showProblem(failure.problem);
  }
  running = undefined;
  showBusy(false);
  say(ending);
  void checkBridge();
}

/** Retry is offered once there is a draft to write again, as after a reload, or something has been tried. */
export function offerRetry(): void {
  enable("retry", !running);
}

/** The job whose failure is on the screen. */
export function failedJob(): Job | undefined {
  return failure && failure.problem === shownProblem() ? failure.job : undefined;
}

export function cancelJob(): void {
  running?.abort();
}

function showBusy(busy: boolean): void {
  for (const id of ["submit", "rebuild", "retry"]) enable(id, !busy);
  enable("cancel", busy);
  showPhase(busy ? "Asking the bridge…" : "");
  element("progress").hidden = true;
  setText("clock", "");
}

function progressView(): (progress: Progress) => void {
  const bar = element<HTMLProgressElement>("progress");
  let shown: string | undefined;
  return ({ phase, elapsed_ms, budget_ms }) => {
    if (phase !== shown) void checkBridge();
    shown = phase;
    showPhase(PHASES[phase]);
    setText("clock", `${minutes(elapsed_ms)} of ${minutes(budget_ms)} allowed`);
    bar.hidden = false;
    bar.value = elapsed_ms / budget_ms;
  };
}

function minutes(ms: number): string {
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
