import type { Server } from "../../network/server.js";
import { TrackingClient } from "./client.js";

/**
 * Whether the server began with this world. A `start` command may be a tunnel to one that others use, whose changes a
 * restore would undo with the service's. One that does not tell its uptime is taken for such a server.
 */
export async function isNew(server: Server): Promise<boolean> {
  const { runBy, launchedAt } = server;
  if (runBy === undefined) return true;
  if (runBy === "another" || launchedAt === undefined) return false;
  let client: TrackingClient | undefined;
  try {
    client = await TrackingClient.open(server);
    const uptime = /^uptime_in_seconds:(\d+)/m.exec(String(await client.ask("INFO", "server")))?.[1];
    // The server subtracts whole seconds, so it may count one that has only begun.
    return Number(uptime) <= Math.ceil((performance.now() - launchedAt) / 1000);
  } catch {
    return false;
  } finally {
    client?.close();
  }
}
