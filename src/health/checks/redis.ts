import { ignore, untilAborted } from "../abort.js";
import type { Check } from "../check.js";
import { HealthError } from "../reason.js";
import { type DatabaseOptions, databaseCheck, destroySocket, expectDatabaseOptions } from "./database.js";

/** XX sets only a key that exists, so nothing is stored; a replica or a full server refuses it all the same. */
const WRITE: Command = ["SET", "health:never-stored", "1", "XX"];
const READ: Command = ["PING"];

type Command = [name: string, ...args: string[]];

interface Common {
  connect(): Promise<unknown>;
  on(event: "error" | "ready" | "reconnecting", listener: (error: unknown) => void): unknown;
  off(event: "reconnecting", listener: (error: unknown) => void): unknown;
}

interface IoRedis extends Common {
  status: string;
  call(name: string, ...args: string[]): Promise<unknown>;
  disconnect(): void;
}

interface NodeRedis extends Common {
  isOpen: boolean;
  isReady: boolean;
  sendCommand(command: string[]): Promise<unknown>;
  destroy(): void;
}

type Client = IoRedis | NodeRedis;

interface RedisOptions extends DatabaseOptions<Client> {
  /** The app's ioredis or node-redis client. */
  client: Client;
}

/**
 * Checks Redis or Valkey through ioredis or node-redis.
 *
 *     redisCheck({ client, connect: () => client.duplicate() })
 */
export function redisCheck(options: RedisOptions): Check {
  expectDatabaseOptions("redisCheck", options, "client");
  const { client, connect, writable = true } = options;
  const command = writable ? WRITE : READ;
  return databaseCheck(client, connect, {
    shared: () => askShared(client, command),
    fresh: (made, signal) => askNew(made, command, signal),
  });
}

/** Both drivers queue commands while they reconnect, which would turn a refusal into a timeout. */
async function askShared(client: Client, command: Command): Promise<void> {
  const offline = "call" in client ? ["reconnecting", "close", "end"].includes(client.status) : !client.isReady;
  if (offline) throw disconnected();
  let onReconnecting = ignore;
  try {
    await new Promise((resolve, reject) => {
      onReconnecting = () => reject(disconnected());
      client.on("reconnecting", onReconnecting);
      send(client, command).then(resolve, reject);
    });
  } finally {
    client.off("reconnecting", onReconnecting);
  }
}

async function askNew(client: Client, command: Command, signal: AbortSignal): Promise<void> {
  // The first failure is the verdict; left alone, both drivers would keep trying.
  const failed = new Promise((_, reject) => {
    client.on("error", reject);
    client.on("reconnecting", () => reject(disconnected()));
  });
  const answered = untilReady(client).then(() => send(client, command));
  try {
    await untilAborted(signal, Promise.race([failed, answered]));
  } finally {
    close(client);
  }
}

/** A new client may be idle, connecting by itself (as ioredis does unless it is lazy), or connected already. */
async function untilReady(client: Client): Promise<void> {
  const [started, ready] =
    "call" in client ? [client.status !== "wait", client.status === "ready"] : [client.isOpen, client.isReady];
  if (!started) await client.connect();
  else if (!ready) await new Promise((resolve) => client.on("ready", resolve));
}

function send(client: Client, command: Command): Promise<unknown> {
  return "call" in client ? client.call(...command) : client.sendCommand(command);
}

function close(client: Client): void {
  if ("call" in client) {
    client.disconnect();
    destroySocket(client);
  } else if (client.isOpen) {
    client.destroy();
  }
}

function disconnected(): HealthError {
  return new HealthError("unreachable", "the client is not connected");
}
