/**
 * Keeps the page true to the bridge, which may stop, come back, change its token, or give way to another. On the same
 * port the page carries on after a restart, and asks for the token if that is new. A bridge on another port needs its
 * new link. So does a reload, if the browser's storage is blocked.
 */
import { call, type Problem } from "./api.js";
import { clearProblem, shownProblem } from "./failure.js";
import { hideLock, isLocked, showLock } from "./lock.js";
import { refreshVoice, showOutage } from "./voice.js";
import { loadHistory } from "./writing/history.js";
import { flush } from "./writing/outbox.js";
import { draftSlot, requestSlot } from "./writing/slot.js";

interface Voice {
  id: string;
  folder: string;
}

const CHECK_EVERY_MS = 2000;
const OUTAGES = ["unreachable", "shutting_down", "other_voice"];

/** The sources that this page's writing belongs to: the first that it saw. */
let voice: Voice | undefined;
let connected = false;
let checking: Promise<unknown> = Promise.resolve();

/** Rejects if the bridge at this address now serves other sources. */
export async function confirmVoice(signal?: AbortSignal): Promise<Voice> {
  const served = await call<Voice>("/voice", undefined, signal);
  voice ??= served;
  if (served.id === voice.id) return voice;
  throw {
    code: "other_voice",
    title: "This address now serves other sources",
    detail: `This tab writes for ${voice.folder}, and the bridge here for ${served.folder}.`,
    next_step: "Start this tab's bridge again, or reload to change over. Each keeps its own writing.",
  } satisfies Problem;
}

/** Shows how the bridge stands, and returns what is wrong, if anything. Checks take turns, so the last one is right. */
export function checkBridge(): Promise<Problem | undefined> {
  const result = checking.then(check);
  checking = result;
  return result;
}

export function watchBridge(): void {
  const tick = async (): Promise<void> => {
    // A hidden tab has nothing to show, but may still have something to save.
    await (document.hidden ? flush() : checkBridge());
    setTimeout(tick, CHECK_EVERY_MS);
  };
  setTimeout(tick, CHECK_EVERY_MS);
  document.addEventListener("visibilitychange", () => document.hidden || checkBridge());
}

async function check(): Promise<Problem | undefined> {
  const complaint = shownProblem();
  const problem = await connect();
  const over = complaint && OUTAGES.includes(complaint.code) && (!problem || problem.status === 401);
  if (over && complaint === shownProblem()) clearProblem();
  return problem;
}

async function connect(): Promise<Problem | undefined> {
  try {
    const { id } = await confirmVoice();
    if (!connected) await restore(id);
    await refreshVoice();
  } catch (error) {
    const problem = error as Problem;
    connected = false;
    showOutage(problem);
    if (problem.status === 401 && !isLocked()) showLock(problem);
    return problem;
  }
  connected = true;
  void flush();
  hideLock();
  return undefined;
}

async function restore(id: string): Promise<void> {
  await loadHistory(id);
  for (const slot of [requestSlot, draftSlot]) await slot.restore(id);
}
