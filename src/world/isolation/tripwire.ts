import { setTimeout as sleep } from "node:timers/promises";
import { type Span, UsageError } from "../../core/errors.js";
import type { Address } from "../../process/addresses.js";
import type { Child } from "../../process/child.js";
import { Thread } from "../../process/thread.js";
import type { Watching } from "../../process/tripwire.main.js";
import { joinHostPort, withoutBrackets } from "../../util/host.js";

/** A server that the config does not name. */
export interface Forbidden extends Address {
  /** `the server that DATABASE_URL names`. */
  what: string;
  at?: Span;
  /** Whether a variable held it. If not, it is only where such a server usually is. */
  wasWithheld: boolean;
}

/** With none of our commands running, how long to wait for whoever made an untraced connection to make another. */
const STRANGER_MS = 1500;

const NEXT =
  "Check what it did to that server. Then have it take the address from a variable, or, if the connection is meant, put the address under `service.env`.";

export function describeForbidden({ host, port, what }: Forbidden): string {
  return `${joinHostPort(withoutBrackets(host), port)}, ${what}`;
}

/**
 * Ends the run when one of our children connects to a forbidden server. It never contacts one itself. A connection that
 * another process holds is no finding. A local address is watched only if something listens there when the run begins.
 */
export class Tripwire {
  readonly #thread = new Thread<Watching>("process/tripwire.main.js");
  readonly #subjects = new Map<number, string>();
  readonly #ready: Promise<void>;

  constructor(
    private readonly forbidden: Forbidden[],
    onCaught: (error: UsageError) => void,
  ) {
    this.#ready = this.#thread.call("begin", forbidden);
    this.#thread.call("caught").then(
      ({ target, group }) => {
        const server = forbidden[target];
        if (!server) return;
        const message = `${this.#subjects.get(group)} connected to ${describeForbidden(server)}. The config does not name it, so the run was ended.`;
        onCaught(new UsageError(message, { at: server.at, next: NEXT }));
      },
      () => {},
    );
  }

  /** Calls `start` once the watch is on, and follows the child. `subject` begins the sentence that accuses it. */
  async follow(start: () => Child, subject: string, isBrief: boolean): Promise<Child> {
    await this.#ready;
    void this.#thread.call("launching", 1).catch(() => {});
    try {
      return this.#follow(start(), subject, isBrief);
    } finally {
      void this.#thread.call("launching", -1).catch(() => {});
    }
  }

  #follow(child: Child, subject: string, isBrief: boolean): Child {
    const { pid } = child;
    if (pid === undefined) return child;
    this.#subjects.set(pid, subject);
    void this.#thread.call("follow", pid, isBrief).catch(() => {});
    void child.exited.then(() => this.#thread.call("forget", pid)).catch(() => {});
    return child;
  }

  /**
   * To be called while none of our children runs. Gives the servers to which somebody connected too briefly to be seen,
   * and throws if that can only have been one of ours.
   */
  async review(): Promise<Forbidden[]> {
    await this.#ready;
    const before = await this.#thread.call("tally");
    const visited = this.forbidden.flatMap((server, index) => (before.untraced[index] ? { server, index } : []));
    const suspects = visited.filter(({ server, index }) => server.wasWithheld && !before.strangers[index]);
    if (suspects.length > 0) await sleep(STRANGER_MS);
    const after = await this.#thread.call("tally");
    const { server } =
      suspects.find(({ index }) => !after.strangers[index] && after.untraced[index] === before.untraced[index]) ?? {};
    if (!server) return visited.map((it) => it.server);
    const message = `Something connected briefly to ${describeForbidden(server)}, while only firedrill's commands were seen to be at work. The config does not name it, so the run was ended.`;
    throw new UsageError(message, { at: server.at, next: NEXT });
  }

  close(): Promise<void> {
    return this.#thread.close();
  }
}
