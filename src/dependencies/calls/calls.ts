/** The call log of an instance, as its readers see it. It keeps nothing: a reader keeps what it needs. */
import type { Call, CallEvent, CallFailure, Intervention } from "../../model/call.js";

export const INTERVENTIONS: readonly Intervention[] = ["error", "cut", "lost", "hang", "hold"];

/** Is shown each call, of any process, until it says yes to one. It runs inside the relay, as a reader does. */
export type Chooser = (call: Call) => boolean;

export interface Calls {
  /** Empty for a type whose calls cannot be told apart. Asking for any other intervention throws. */
  readonly offers: readonly Intervention[];
  /** `reader` hears all that happens until the returned function is called. It must neither wait nor throw. */
  subscribe(reader: (event: CallEvent) => void): () => void;
  /** Fails one call. Calls ahead of it on its connection are answered; behind any but an `error`, none is sent. */
  fail(way: CallFailure, choose: Chooser): Trap;
  /** Keeps one call from being sent, and with it those behind it on its connection. */
  hold(choose: Chooser): Trap;
  /**
   * Until the returned function is called, each run of a program that begins has its standard input copied, and its
   * outcome comes once that input or the program has ended. Other types take no notice.
   */
  wantInput(): () => void;
}

export interface Trap {
  /** The call. Nothing if the trap was released first, or the protocol does not allow this for the chosen call. */
  readonly caught: Promise<Call | undefined>;
  /** Stops choosing, sends a call that is held, and resets the connection of one that hangs. */
  release(): void;
}
