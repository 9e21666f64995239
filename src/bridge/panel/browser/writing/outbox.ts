/** Writing on its way to the bridge's disk. Until it gets there, the browser holds a copy. */
import { type Entry, parseEntry } from "../../../history/entry.js";
import { call, type Problem } from "../api.js";
import { element, setText } from "../page.js";
import { browserShelf } from "../shelf.js";

interface Parcel {
  entry: Entry;
  inBrowser: boolean;
  tooLarge?: boolean;
}

/** Gathers a burst of typing into one save. */
const SAVE_AFTER_MS = 300;

const parcels = new Map<string, Parcel>();
let voice: string | undefined;
let failure: Problem | undefined;
let sending = Promise.resolve();
let timer: number | undefined;

const keyOf = (id: string): string => `unsaved ${voice} ${id}`;

/** Says whose writing this is, and returns what earlier pages left unsaved. */
export function openOutbox(id: string): Entry[] {
  voice = id;
  const keys = browserShelf.keys().filter((key) => key.startsWith(keyOf("")));
  const left = keys.flatMap((key) => parseEntry(browserShelf.get(key) ?? "") ?? []);
  for (const entry of left) if (!parcels.has(entry.id)) parcels.set(entry.id, { entry, inBrowser: true });
  return left;
}

export function save(entry: Entry): void {
  const inBrowser = voice !== undefined && browserShelf.set(keyOf(entry.id), JSON.stringify(entry));
  parcels.set(entry.id, { entry, inBrowser });
  timer ??= setTimeout(flush, SAVE_AFTER_MS);
  showState();
}

/** Sends all that is waiting. It never rejects: what fails stays, for the next time. */
export function flush(): Promise<void> {
  sending = sending.then(async () => {
    clearTimeout(timer);
    timer = undefined;
    let failed: Problem | undefined;
    for (const parcel of [...parcels.values()]) {
      const problem = parcel.tooLarge ? failure : await deliver(parcel);
      failed ??= problem;
    }
    failure = failed;
    showState();
  });
  return sending;
}

/** Drops an entry, and waits until no save of it is on its way. */
export function withdraw(id: string): Promise<void> {
  parcels.delete(id);
  browserShelf.remove(keyOf(id));
  return flush();
}

export function wireOutbox(): void {
  document.addEventListener("visibilitychange", () => {
    // A closing page gets no later turn, so this cannot wait in line.
    if (document.hidden) for (const parcel of parcels.values()) void deliver(parcel);
  });
  addEventListener("beforeunload", (event) => {
    if (parcels.size > 0 && (failure || !allInBrowser())) event.preventDefault();
  });
}

async function deliver(parcel: Parcel): Promise<Problem | undefined> {
  const { entry } = parcel;
  try {
    await call(`/history?voice=${voice}`, entry);
  } catch (error) {
    parcel.tooLarge = (error as Problem).code === "request_too_large";
    return error as Problem;
  }
  if (parcels.get(entry.id) === parcel) parcels.delete(entry.id);
  // This tab or another may have shelved a later change meanwhile.
  const shelved = parseEntry(browserShelf.get(keyOf(entry.id)) ?? "");
  if (shelved && shelved.changed_at <= entry.changed_at) browserShelf.remove(keyOf(entry.id));
  return undefined;
}

function allInBrowser(): boolean {
  return [...parcels.values()].every(({ inBrowser }) => inBrowser);
}

function showState(): void {
  const stuck = parcels.size > 0 ? failure : undefined;
  setText("saved", stuck ? "Not saved" : parcels.size > 0 ? "Saving…" : "All saved");
  element("unsaved").hidden = !stuck;
  if (!stuck) return;
  const where = allInBrowser()
    ? "This browser holds it until the bridge at this address can take it."
    : "This browser cannot hold it either: copy it before you close or reload this tab.";
  setText("unsaved", `Your latest writing is not saved. ${whyNot(stuck)} ${where}`);
}

function whyNot({ code, title, detail }: Problem): string {
  if (code === "invalid_request") return "This address now serves other sources.";
  if (code === "request_too_large") return "It is too long for the history.";
  return code === "state_unwritable" ? detail : `${title}.`;
}
