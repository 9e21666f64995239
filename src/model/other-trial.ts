/** The trials of `explore` that fail no call. Nothing here is redacted yet. */
import type { RequestStep } from "./drill.js";
import type { Effect, RowEffect } from "./effect.js";
import type { CallName, Reading } from "./explore.js";
import type { ExchangeEvent } from "./history.js";
import type { RaceProof } from "./race.js";

export interface StrangerProof extends Reading {
  exchange: ExchangeEvent;
  /** The harm: those of the effects that touch what is the owner's, or the owner's data in the answer, or a success. */
  harm: { effects: Effect[]; isShown: boolean };
  /** Whether the request names the owner's things. If not, it lists them. */
  isNaming: boolean;
  /** Whether a caller who is not signed in gets as far. */
  isPublic: boolean;
  /** The routes that the stranger had to send first, to be more like the owner. */
  after?: string[];
  /** The captures in whose place it named what those had made. */
  owns?: string[];
}

export interface GrowthProof {
  write: RequestStep;
  /** How often that was repeated between one count and the next. */
  stride: number;
  /** The calls whose number grew, each with its counts. */
  calls: { dependency: string; call: string; gist: string; counts: number[] }[];
}

export interface BystanderProof {
  /** Whether the row that should have been left alone is another thing's, or another user's. */
  whose: "thing" | "user";
  /** The write that makes such rows. */
  maker: RequestStep;
  exchange: ExchangeEvent;
  strays: RowEffect[];
  now: number;
}

export interface DrainProof {
  /** Who got the signal: `The service`. */
  subject: string;
  held: CallName;
  exchange: ExchangeEvent;
  isAnswerLost: boolean;
  /** The usual effects that had not come even after the next start. */
  missing: Effect[];
  /** How the process ended, if it did so before the call was let go. */
  earlyExit?: string;
  log: string[];
  now: number;
}

export interface RedeliveryProof {
  exchanges: ExchangeEvent[];
  /** What two deliveries leave beyond one. With none, it is the second answer that is wrong. */
  repeated: Effect[];
  now: number;
}

export interface TakeoverProof {
  /** The stranger's. */
  exchange: ExchangeEvent;
  /** What it did to the rows that the owner had just added. */
  taken: RowEffect[];
  now: number;
}

export interface ForgeryProof extends Reading {
  exchange: ExchangeEvent;
  /** As in `a wrong` `signature`, or `no` `old_password`. */
  how: string;
  proof: string;
  /** Whether what it left may be no more than a record of the attempt. */
  isMild: boolean;
}

interface Proofs {
  takeover: TakeoverProof;
  forgery: ForgeryProof;
  redelivery: RedeliveryProof;
  drain: DrainProof;
  race: RaceProof;
  stranger: StrangerProof;
  growth: GrowthProof;
  bystander: BystanderProof;
}

export type OtherTrialKind = keyof Proofs;

export type ProofOf<Kind extends OtherTrialKind> = Proofs[Kind];

export type OtherTrial<Kind extends OtherTrialKind = OtherTrialKind> = {
  [K in Kind]: {
    kind: K;
    /** What was done, in a few words. */
    name: string;
    /** Unset until it has one. */
    verdict?: { kind: "passed" | "finding" | "undecided" | "not tried"; text: string };
    /** Of a finding, as a fresh world showed it. One that has none looked the same as one that has. */
    proof?: Proofs[K];
    /** Set while it looks like a finding, and that is not confirmed. */
    isSuspect?: boolean;
    /** For a stranger: the tables of the owner's rows that the request shows or changes. */
    tables?: string[];
    /** For a stranger: whether the request reads something that it names, and the stranger was refused. */
    isKeptOut?: boolean;
    /** For a stranger: set if the drill itself sends the request as that user. */
    isOwner?: true;
    /** For a stranger: whether the service was seen to take the stranger for a user. */
    isRecognised?: boolean;
    /** For a stranger who was kept out: why a user who is more like the owner was not tried too. */
    untried?: string;
  };
}[Kind];
