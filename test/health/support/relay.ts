import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** A TCP relay in front of a server, which counts connections and breaks them on request. */
export async function startRelay(target: number) {
  const clients = new Set<Socket>();
  const frozen = new WeakSet<Socket>();
  const stale = new WeakSet<Socket>();
  let hanging = false;
  let opened = 0;

  const server = createServer({ noDelay: true }, (client) => {
    opened++;
    clients.add(client);
    if (hanging) frozen.add(client);
    const upstream = connect({ port: target, host: "127.0.0.1", noDelay: true });
    client.on("data", (bytes) => {
      if (stale.has(client)) client.resetAndDestroy();
      else if (!frozen.has(client)) upstream.write(bytes);
    });
    upstream.on("data", (bytes) => frozen.has(client) || client.write(bytes));
    upstream.on("error", () => {}).on("close", () => frozen.has(client) || client.end());
    client.on("error", () => {});
    client.on("close", () => {
      clients.delete(client);
      upstream.destroy();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;

  return {
    port,
    opened: () => opened,
    open: () => clients.size,
    down() {
      server.close();
      for (const client of clients) client.resetAndDestroy();
    },
    hang() {
      hanging = true;
      for (const client of clients) frozen.add(client);
    },
    /** Open connections die unannounced, as behind a restarted NAT: their next byte is answered with a reset. */
    goStale() {
      for (const client of clients) stale.add(client);
    },
    /** With `reset: false`, connections that hung stay silent for ever. */
    async heal({ reset = true } = {}) {
      hanging = false;
      for (const client of clients) if (reset && frozen.has(client)) client.resetAndDestroy();
      if (!server.listening) await once(server.listen(port, "127.0.0.1"), "listening");
    },
  };
}
