/** The bridge and the panel both import this file, so it uses nothing of Node's or of a browser's. */

/** A `request` is a prompt with its context. The rest are drafts: as the agent finished them, or not, or as edited. */
export const KINDS = ["request", "draft", "unfinished", "declined", "edited"] as const;

/** One piece of writing. Only the page that made an entry ever changes it, so two tabs have nothing to merge. */
export interface Entry {
  /** When it was begun, in milliseconds since 1970, and a random part. Sorting ids puts entries in that order. */
  id: string;
  kind: (typeof KINDS)[number];
  text: string;
  /** Empty but for a request. */
  context: string;
  /** ISO 8601. It grows with each change, so that a save which arrives late cannot undo a newer one. */
  changed_at: string;
}

/** Newest first. `more` says that there are older entries. */
export interface HistoryPage {
  entries: Entry[];
  more: boolean;
}

export const ENTRY_ID = /^\d{13}-[\da-f]{8}$/;
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

const CHECKS: Record<keyof Entry, (value: string) => boolean> = {
  id: (id) => ENTRY_ID.test(id),
  kind: (kind) => KINDS.some((known) => known === kind),
  text: () => true,
  context: () => true,
  changed_at: (time) => TIME.test(time) && !Number.isNaN(Date.parse(time)),
};

/** The name of the first field that an entry could not have. */
export function wrongField(fields: Record<string, unknown>): string | undefined {
  return Object.entries(CHECKS).find(([name, fits]) => typeof fields[name] !== "string" || !fits(fields[name]))?.[0];
}

/** Undefined for text that is damaged, or is something else. */
export function parseEntry(json: string): Entry | undefined {
  try {
    const fields = JSON.parse(json);
    const { id, kind, text, context, changed_at } = fields;
    return wrongField(fields) ? undefined : { id, kind, text, context, changed_at };
  } catch {
    return undefined;
  }
}
