/** What a request changes outside the service: as it was seen, and as a drill writes it. Nothing here is redacted yet. */
import type { Json, JsonObject } from "../util/json.js";

export interface Column {
  name: string;
  /** Part of what tells one row from another. */
  isKey: boolean;
  /** The server makes up its value: a serial, an identity, a random default, a computed column. */
  isGenerated: boolean;
  /** What it holds when none is given, if that is a constant. */
  default: Json;
  /** The table that its foreign key points at. */
  references?: string;
}

export interface Table {
  /** With its schema, unless that is `public`. A partition goes by the name of its root. */
  name: string;
  columns: Column[];
  /** Set if its rows are the objects of a bucket, which no transaction covers. */
  isBucket?: true;
}

export type RowChange = "added" | "changed" | "removed";

export interface RowEffect {
  kind: RowChange;
  dependency: string;
  table: Table;
  /** As it is now, or as it was if it is gone. */
  row: JsonObject;
  /** What each column that changed held before. */
  before: JsonObject;
  /** How many rows it stands for: equal ones, or in a large change those that set the same columns. */
  count: number;
  /** It is a queue's, a cache's, a lock's or a rate limit's own, and so counts only where a step names it. */
  isBookkeeping?: boolean;
  /** It is bookkeeping only by its name, its expiry or a miss before it, which may mislead. */
  seemsPassing?: boolean;
}

/** A request to an `http` dependency, a run of a `command`, or a mail. */
export interface CallEffect {
  kind: "call";
  dependency: string;
  /** As a drill writes it: `request` or `args`, and the body; or a mail's `from`, `to` and `subject`. */
  call: JsonObject;
  /** What only `expect` and captures see: a request's `headers`, a mail's `text` and `links`. Never recorded. */
  details?: JsonObject;
  /** Why its body is not in `call`. */
  unread?: string;
}

export type Effect = RowEffect | CallEffect;

/** A job that is in a queue, and not over. */
export interface WaitingJob {
  /** `cache.bull:mail:delayed`, `db.jobs (receipt)`. */
  place: string;
  /** 0 if it is due, or does not say. */
  dueInMs: number;
  /** Whether a worker has marked it as its own. */
  isTaken: boolean;
  /** Set if it is taken, and has nothing by which another worker could tell that it was dropped. */
  hasNoLease?: boolean;
  /** Set if no worker polls its queue, so that it was not waited for. */
  isStray?: boolean;
}

/** Stands for more rows than a reviewer would read. */
export interface RowSummary {
  count: number;
  columns?: string[];
  /** What every one of them holds. */
  each?: JsonObject;
}

/** In `changed`, a column holds its value before and after. */
export type PinnedRows = Partial<Record<RowChange, JsonObject[] | RowSummary>>;

/** By dependency: a store's rows by table, or a list of calls. */
export type PinnedEffects = Record<string, Record<string, PinnedRows> | JsonObject[]>;

/** The keys of `recorded` that are about effects. */
export interface RecordedEffects {
  /** Unset if they are not compared. */
  effects?: PinnedEffects;
  /** What `effects` says nothing about: `cache`, `db.events`, `db.users.seen`, `payments.POST /search`. */
  unpinned?: string[];
  /** The Redis dependencies in which it changes no data. One that is neither here nor in `effects` is not compared. */
  untouched?: string[];
  /** By table, as `db.users`: which row each of the `changed` ones is, as far as that is known. */
  keys?: Record<string, JsonObject[]>;
  /** By table: a short mark for each column that its rows leave out. See `effects/left-out.ts`. */
  leftOut?: Record<string, string>;
}

/** One way in which effects are not what was wanted, with the values as text. */
export interface EffectDifference {
  /** The key of the step that asks for something else. */
  against: "expect" | "recorded";
  dependency: string;
  /** A table, or a call's target with its ids masked. */
  place: string;
  kind: Effect["kind"];
  /** A column or a part of a call, if the rest fits. */
  part?: string;
  /** Unset for something that is new. */
  wanted?: string;
  /** Unset for something that is missing. */
  got?: string;
}

/** A dependency whose effects could not be read. */
export interface BlindSpot {
  dependency: string;
  reason: string;
  /** That is how things are set up, as against a reading that failed. */
  isPermanent: boolean;
}

/** What was seen between a request and the next. */
export interface StepEffects {
  all: Effect[];
  /** The dependencies that `all` covers. */
  read: string[];
  /** Of the others, those that were called meanwhile or that the step pins. */
  unread: BlindSpot[];
  /** Whether any of it came after the step had been taken to be over. */
  wasLate: boolean;
  /** In a run that waits for quiet: how long after the reply the service was last at work. */
  trailMs: number;
  /** When it was last read, in ms since 1970. */
  now: number;
  /** Each call to any dependency in a few words, reads too. A long list is cut short. */
  calls: string[];
}

/** How a step's effects stand to what it pins. */
export interface EffectVerdict {
  differences: EffectDifference[];
  /** Columns and fields that are new. They fail nothing. */
  additions: EffectDifference[];
  /** The places of what was set aside, since the service also does it unasked. */
  background: string[];
  /** Differences that did not come again in a fresh world. */
  unrepeated: EffectDifference[];
}

export interface JudgedEffects extends StepEffects, EffectVerdict {
  /** Whether `recorded.effects` binds: not in `record`, nor in a scenario that runs without those before it. */
  isReplay: boolean;
}

/** What the service does while nobody calls it. */
export interface Habits {
  /** The signatures of the effects that keep coming. */
  effects: string[];
  /** Each call that it makes, in a few words, with the longest time until it comes again. */
  calls: Record<string, number>;
  /** The signatures of those that came only once. */
  startUp: string[];
  /** When the last of those came, in ms from the moment that it was ready. */
  startUpMs: number;
}

/** How long a run waits for what follows a reply. */
export interface Pace {
  /** A step is over once the service has made no call for this long. At 0 only what the step pins is waited for. */
  quietMs: number;
  /** How long a world is watched after its last step. */
  lingerMs: number;
  /** A wait before the first step. It moves the service's timers against the steps. */
  delayMs: number;
}
