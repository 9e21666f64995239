/** What a store holds, as far as it changes. */
import type { RowEffect } from "../model/effect.js";

/** A moment in a store's life. It means something only to the state that gave it. */
export interface Mark {
  readonly moment: string;
}

export interface Changes {
  /** What was committed, less what was undone again. */
  rows: RowEffect[];
  /** Where they end, so that the next reading can begin there. */
  until: Mark;
  /** Why the service may have changed more than this. */
  unseen?: string;
}

/** Each method throws `UnreadableState` rather than give less than all. */
export interface State {
  mark(): Promise<Mark>;
  /** Takes time by the rows that changed, whatever the store holds. A mark can be used any number of times. */
  changesSince(mark: Mark): Promise<Changes>;
  /**
   * Undoes the changes since `mark`, unseen by the store's own triggers, and gives a mark for the moment after. Neither
   * the schema nor a counter goes back.
   */
  restore(mark: Mark): Promise<Mark>;
  /** The returned function sets the counters that ids come from back to where they are now. */
  saveCounters(): Promise<() => Promise<void>>;
  /** Those that there are now, by the names that changes give them. */
  tables(): Promise<string[]>;
}

/** Its message completes the sentence `The effects on db cannot be read: …`. */
export class UnreadableState extends Error {
  constructor(
    reason: string,
    /** That is how things are set up, as against a reading that failed. */
    readonly isPermanent = false,
  ) {
    super(reason);
  }
}
