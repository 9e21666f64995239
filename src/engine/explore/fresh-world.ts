import { setTimeout as sleep } from "node:timers/promises";
import { InconclusiveError, StartError } from "../../core/errors.js";
import type { Habits } from "../../model/effect.js";
import type { Stage } from "../../world/stage.js";
import type { World } from "../../world/world.js";
import { NATURAL } from "../effects/pace.js";
import { warmUp } from "../lifecycle/boot.js";
import { Session, type SessionContext } from "../session.js";
import { describeForeign, Shield } from "./shield.js";

export class ShieldedSession extends Session {
  readonly shield: Shield;

  constructor(shared: SessionContext, world: World, habits: Habits) {
    super(shared, world, { pace: NATURAL, habits, isRerun: false });
    this.shield = new Shield(world, this.config.dependencies, habits);
  }
}

async function start(session: ShieldedSession, stage: Stage): Promise<void> {
  const { world, shield, signal, watching } = session;
  try {
    await stage.starting(() => world.start());
    await warmUp(session, () => shield.closeUnreadable());
  } catch (error) {
    const needed = shield.stoppedSince(0, "any");
    if (!needed || !(error instanceof StartError)) throw error;
    throw new InconclusiveError(
      `The service cannot be explored: to get ready, it has to write to ${describeForeign(needed)}.`,
      {
        at: error.details.at,
        log: [error.message, ...(error.details.log ?? [])],
        next: `Exploring lets no write through to such a server. Let firedrill provide ${needed}, or give it a \`start\` command or a \`stub\`.`,
      },
    );
  }
  await sleep(watching.habits.startUpMs, undefined, { signal });
  await session.begin();
}

/** Lends `use` a fresh world that is ready for its first step. */
export function inShieldedWorld<T>(
  stage: Stage,
  shared: SessionContext,
  habits: Habits,
  use: (session: ShieldedSession) => Promise<T>,
): Promise<T> {
  shared.signal.throwIfAborted();
  return stage.inWorld(async (world) => {
    const session = new ShieldedSession(shared, world, habits);
    await start(session, stage);
    return use(session).finally(() => world.checkDependencies());
  });
}
