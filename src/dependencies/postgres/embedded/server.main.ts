/**
 * PGlite on the data folder that is the working directory, which it initialises if that is empty.
 * With PORT and PASSWORD it serves on loopback until SIGTERM. Without them it exits.
 */
import { createServer } from "node:net";
import { PGlite } from "@electric-sql/pglite";
import { Backend } from "./backend.js";
import { serve } from "./connection.js";
import { offerExtensions } from "./extensions.js";

const { PORT, PASSWORD } = process.env;

const database = await PGlite.create({
  dataDir: process.cwd(),
  initDbStartParams: ["--wal-segsize=1"],
  startParams: [...PGlite.defaultStartParams, "-c", 'search_path="$user", public', "-c", "shared_buffers=16MB"],
});

async function shutDown(): Promise<never> {
  await database.close();
  process.exit(0);
}

if (PORT && PASSWORD) {
  offerExtensions(database);
  const backend = new Backend(database);
  createServer({ noDelay: true }, (socket) => serve(socket, backend, PASSWORD)).listen(Number(PORT), "127.0.0.1");
  process.once("SIGTERM", shutDown);
} else await shutDown();
