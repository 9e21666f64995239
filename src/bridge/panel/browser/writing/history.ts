/** Every entry that this page knows of. A change is saved as it is made. */
import type { Entry, HistoryPage } from "../../../history/entry.js";
import { call, callDelete } from "../api.js";
import { openOutbox, save, withdraw } from "./outbox.js";

type Content = Pick<Entry, "kind" | "text" | "context">;

const known = new Map<string, Entry>();
const watchers: (() => void)[] = [];
let voice = "";
/** The id that the next older page starts before, or null when there is no such page. */
let older: string | null | undefined;
let latestMs = 0;

/** Newest first. */
export function entries(): Entry[] {
  return [...known.values()].sort((a, b) => (a.id < b.id ? 1 : -1));
}

export function isBlank({ text, context }: Entry): boolean {
  return text.trim() === "" && context.trim() === "";
}

/** Changes an entry that this page made, or with no id makes one. */
export function write(content: Content, id?: string): Entry {
  // Never backwards, even if the clock is.
  latestMs = Math.max(Date.now(), latestMs + 1);
  const entry = {
    ...content,
    id: id ?? `${latestMs}-${crypto.randomUUID().slice(0, 8)}`,
    changed_at: new Date(latestMs).toISOString(),
  };
  save(entry);
  learn([entry]);
  return entry;
}

export async function forget(id: string): Promise<void> {
  await withdraw(id);
  try {
    await callDelete(`/history?voice=${voice}&id=${id}`);
  } catch (problem) {
    // It is still listed, and may never have reached the disk.
    const entry = known.get(id);
    if (entry) save(entry);
    throw problem;
  }
  known.delete(id);
  announce();
}

/** Reads the newest page, and what the browser still holds. */
export async function loadHistory(id = voice): Promise<void> {
  voice = id;
  learn(openOutbox(id));
  const page = await call<HistoryPage>(`/history?voice=${voice}`);
  if (older === undefined) older = endOf(page);
  learn(page.entries);
}

export function hasOlder(): boolean {
  return Boolean(older);
}

export async function loadOlder(): Promise<void> {
  if (!older) return;
  const page = await call<HistoryPage>(`/history?voice=${voice}&before=${older}`);
  older = endOf(page);
  learn(page.entries);
}

/** Reads older pages until `find` has an answer, or there are no more. */
export async function search(find: () => Entry | undefined): Promise<Entry | undefined> {
  while (!find() && older) await loadOlder();
  return find();
}

export function watchHistory(watcher: () => void): void {
  watchers.push(watcher);
}

export function announce(): void {
  for (const watcher of watchers) watcher();
}

function endOf({ entries, more }: HistoryPage): string | null {
  return (more && entries.at(-1)?.id) || null;
}

function learn(heard: Entry[]): void {
  for (const entry of heard) {
    if ((known.get(entry.id)?.changed_at ?? "") < entry.changed_at) known.set(entry.id, entry);
    latestMs = Math.max(latestMs, Date.parse(entry.changed_at));
  }
  announce();
}
