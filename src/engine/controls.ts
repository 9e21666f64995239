import type { Span } from "../core/errors.js";
import type { Controls } from "../steps/step-type.js";
import type { Caller } from "./client/caller.js";
import { sendTogether } from "./explore/race/together-step.js";
import { awaitReady } from "./lifecycle/ready.js";
import type { Session } from "./session.js";

/** What the step at `at` can do to a session. A list of steps adds how it sends requests. */
export function controlsOf(
  session: Session,
  caller: Caller,
  at: Span,
): Omit<Controls, "list" | "next" | "send" | "failNext"> {
  return {
    config: session.config,
    signal: session.signal,
    isFaulted: () => session.faulted,
    note: (kind, text) => session.journal.note(kind, text, at),
    sendTogether: (step) => sendTogether(session, caller, step),
    async setFaults(faults) {
      for (const [name, fault] of Object.entries(faults)) await session.breakDependency(name, fault, at);
    },
    heal: (names) => session.heal(names, at),
    shell: (command) => session.world.commands.run(command, caller.values, at),
    service: {
      async isAlive() {
        await session.checkPulse();
        return !session.crashed;
      },
      start: () => session.world.start(),
      stop: () => session.world.stop(),
      awaitReady: () => awaitReady(session),
      watch: () => session.world.service.watch(),
    },
  };
}
