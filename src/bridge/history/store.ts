import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { causeOf, Problem } from "../problem.js";
import { replaceFile } from "../replace-file.js";
import { ENTRY_ID, type Entry, type HistoryPage, parseEntry } from "./entry.js";

const VERSION = 1;
/** A page ends once it has reached either. */
const PAGE = { entries: 100, characters: 4_000_000 };

/** The panel's writing on disk, one file to an entry. Nothing is removed unless the user asks. */
export class HistoryStore {
  private writing: Promise<unknown> = Promise.resolve();

  constructor(private readonly folder: string) {}

  /** The newest entries, or the newest of those before an id. A damaged file is passed over, and left as it is. */
  async page(before?: string): Promise<HistoryPage> {
    const names = await readdir(this.folder).catch(() => []);
    const ids = names
      .filter((name) => name.endsWith(".json"))
      .map((name) => name.slice(0, -".json".length))
      .filter((id) => ENTRY_ID.test(id) && (before === undefined || id < before));
    const entries: Entry[] = [];
    let characters = 0;
    for (const id of ids.sort().reverse()) {
      if (entries.length >= PAGE.entries || characters >= PAGE.characters) return { entries, more: true };
      const entry = await this.read(id);
      if (!entry) continue;
      entries.push(entry);
      characters += entry.text.length + entry.context.length;
    }
    return { entries, more: false };
  }

  /** Does nothing if the entry is already stored as it is now, or as it was later. */
  save(entry: Entry): Promise<void> {
    return this.inTurn("The text could not be saved", async () => {
      const stored = await this.read(entry.id);
      if (stored && stored.changed_at >= entry.changed_at) return;
      await replaceFile(this.fileOf(entry.id), `${JSON.stringify({ version: VERSION, ...entry }, null, 2)}\n`);
    });
  }

  remove(id: string): Promise<void> {
    return this.inTurn("The text could not be deleted", () => rm(this.fileOf(id), { force: true }));
  }

  /** One change at a time, or an older save could pass its check and then be the last to land. */
  private inTurn(failure: string, change: () => Promise<void>): Promise<void> {
    const done = this.writing.then(change).catch((error) => {
      throw new Problem("state_unwritable", `${failure} (${causeOf(error)}).`);
    });
    this.writing = done.catch(() => {});
    return done;
  }

  private async read(id: string): Promise<Entry | undefined> {
    const entry = parseEntry(await readFile(this.fileOf(id), "utf8").catch(() => ""));
    return entry?.id === id ? entry : undefined;
  }

  private fileOf(id: string): string {
    return join(this.folder, `${id}.json`);
  }
}
