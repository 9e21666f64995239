import type { Call, CallEvent, CallFailure, Intervention } from "../../model/call.js";
import type { Calls, Chooser, Trap } from "./calls.js";

/** Calls that are found by looking, as a program's runs are, and not as they pass. */
export interface PolledSource {
  /** Reports what has happened so far. */
  catchUp(): void;
  /** `isArmed` or `isInputWanted` may have changed. */
  wishesChanged(): void;
}

/** Settles when its trap is released. */
export type Released = Promise<void>;

interface ArmedTrap {
  way: Intervention;
  choose: Chooser;
  spring(call: Call | undefined): void;
  released: Released;
}

/** One instance's readers and traps. Its endpoints write to it, each through a `Reporter`. */
export class CallLog implements Calls {
  readonly polled = new Set<PolledSource>();
  /** Both lists are replaced and never changed, since a reader may subscribe or set a trap while it is called. */
  #readers: ((event: CallEvent) => void)[] = [];
  #traps: ArmedTrap[] = [];
  readonly #inputWishes = new Set<symbol>();
  #connections = 0;

  constructor(
    readonly dependency: string,
    readonly offers: readonly Intervention[],
  ) {}

  /** Whether a trap waits for its call, so that none may be sent before it has been read. */
  get isArmed(): boolean {
    return this.#traps.length > 0;
  }

  get isInputWanted(): boolean {
    return this.#inputWishes.size > 0;
  }

  subscribe(reader: (event: CallEvent) => void): () => void {
    this.#catchUp();
    this.#readers = [...this.#readers, reader];
    return () => {
      this.#catchUp();
      this.#readers = this.#readers.filter((other) => other !== reader);
    };
  }

  fail(way: CallFailure, choose: Chooser): Trap {
    return this.#arm(way, choose);
  }

  hold(choose: Chooser): Trap {
    return this.#arm("hold", choose);
  }

  wantInput(): () => void {
    const wish = Symbol();
    this.#inputWishes.add(wish);
    this.#announceWishes();
    return () => {
      if (this.#inputWishes.delete(wish)) this.#announceWishes();
    };
  }

  nextConnection(): number {
    return ++this.#connections;
  }

  publish(event: CallEvent): void {
    for (const reader of this.#readers) reader(event);
  }

  /** Shows the call to the traps, oldest first. The one that chooses it is spent, whether or not it is `possible`. */
  intercept(call: Call, possible: readonly Intervention[]): Released | undefined {
    const trap = this.#traps.find(({ choose }) => choose(call));
    if (!trap) return undefined;
    if (possible.includes(trap.way)) call.intervention = trap.way;
    this.#disarm(trap, call.intervention && call);
    return call.intervention && trap.released;
  }

  #arm(way: Intervention, choose: Chooser): Trap {
    if (!this.offers.includes(way)) throw new Error(`the calls of ${this.dependency} offer no ${way}`);
    this.#catchUp();
    const [caught, spring] = settledLater<Call | undefined>();
    const [released, letGo] = settledLater<void>();
    const trap = { way, choose, spring, released };
    this.#setTraps([...this.#traps, trap]);
    return {
      caught,
      release: () => {
        this.#disarm(trap, undefined);
        letGo();
      },
    };
  }

  #disarm(trap: ArmedTrap, caught: Call | undefined): void {
    this.#setTraps(this.#traps.filter((other) => other !== trap));
    trap.spring(caught);
  }

  #setTraps(traps: ArmedTrap[]): void {
    this.#traps = traps;
    this.#announceWishes();
  }

  #announceWishes(): void {
    for (const source of this.polled) source.wishesChanged();
  }

  #catchUp(): void {
    for (const source of this.polled) source.catchUp();
  }
}

function settledLater<T>(): [Promise<T>, (value: T) => void] {
  let settle: (value: T) => void = () => {};
  const promise = new Promise<T>((resolve) => {
    settle = resolve;
  });
  return [promise, settle];
}
