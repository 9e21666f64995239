import { inspector } from "../process/inspector.js";
import type { World } from "./world.js";

/**
 * The returned function tells whether no thread of the service has anything to do. On a busy machine, one that has may
 * not get to it for long. Without /proc the answer is always yes.
 */
export function sleepCheck(world: World): () => Promise<boolean> {
  const groups = world.lasting.flatMap(({ child }) => child?.pid ?? []);
  let pids: number[] | undefined;
  return async () => {
    pids ??= (await inspector().call("familyOf", groups)).map(({ pid }) => pid);
    return inspector().call("areAsleep", pids);
  };
}

/** Whether a request waits before the service, as it does while a server's only thread is taken. */
export function leavesRequestUnread({ url }: World): Promise<boolean> {
  return inspector().call("hasUnread", Number(url.port));
}
