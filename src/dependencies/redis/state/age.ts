import type { Server } from "../../network/server.js";
import { TrackingClient } from "./client.js";

/**
 * Whether the server began with this world. A `start` command may be a tunnel to one that others use, whose changes a
 * restore would undo with the service's.
 */
export async function ageOf(server: Server): Promise<"new" | "old" | "unknown"> {
  const { runBy, launchedAt } = server;
  if (runBy === undefined) return "new";
  if (runBy === "another" || launchedAt === undefined) return "old";
  let client: TrackingClient | undefined;
  try {
    client = await TrackingClient.open(server);
    const uptime = /^uptime_in_seconds:(\d+)/m.exec(String(await client.ask("INFO", "server")))?.[1];
    if (uptime === undefined) return "unknown";
    // The server subtracts whole seconds, so it may count one that has only begun.
    return Number(uptime) <= Math.ceil((performance.now() - launchedAt) / 1000) ? "new" : "old";
  } catch {
    return "unknown";
  } finally {
    client?.close();
  }
}
