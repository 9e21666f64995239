/** What the service and its workers have had to do with a dependency. */
import type { Usage } from "../../dependencies/dependency.js";
import type { Contact } from "../../model/history.js";
import type { World } from "../../world/world.js";

function usagesOf({ lasting }: World, dependency: string): Usage[] {
  return lasting.flatMap(({ endpoints }) => endpoints.get(dependency)?.usage() ?? []);
}

/** Starts watching. The returned function stops it, and tells what has happened and why a fault could not be applied. */
export function watchContact(world: World, dependency: string): () => Contact & { undeliverable?: string } {
  const instance = world.instance(dependency);
  const contact = { met: false, called: false };
  const stop = instance.calls.subscribe(({ kind, process }) => {
    if (!world.processNamed(process)) return;
    contact.met ||= kind === "fault-met";
    contact.called ||= kind === "traffic";
  });
  return () => {
    stop();
    return { ...contact, undeliverable: usagesOf(world, dependency).find((one) => one.undeliverable)?.undeliverable };
  };
}

/** How often they have connected to it. */
export function connectionsTo(world: World, dependency: string): number {
  return usagesOf(world, dependency).reduce((sum, { connections }) => sum + connections, 0);
}
