/** What both versions of the service share. */
import { execFile } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";

/** @typedef {[status: number, body: object | string]} Reply */

export const model = process.env.MODEL ?? "";
export const card = join(process.env.CACHE_DIR ?? ".", "card.txt");

/**
 * @param {"compile" | "draft"} task
 * @param {string} prompt
 * @param {AbortSignal} [signal]
 * @returns {Promise<string>}
 */
export function ask(task, prompt, signal) {
  return new Promise((resolve, reject) => {
    const child = execFile(model, [task], { signal }, (error, reply) =>
      error ? reject(error) : resolve(reply.trim()),
    );
    child.stdin?.on("error", () => {}).end(prompt);
  });
}

/**
 * Compiles the card that drafts are written from, unless it is cached.
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export async function ensureCard(signal) {
  if (!existsSync(card)) writeFileSync(card, await ask("compile", "", signal));
}

/**
 * @param {{ health(): Promise<Reply>, draft(prompt: string): Promise<Reply> }} routes
 * @returns {void}
 */
export function serve({ health, draft }) {
  createServer(async (request, response) => {
    const { prompt = "" } = Object(await json(request).catch(() => ({})));
    const [status, body] = await (request.url === "/health" ? health() : draft(String(prompt)));
    response.writeHead(status, { "content-type": typeof body === "string" ? "text/plain" : "application/json" });
    response.end(typeof body === "string" ? body : JSON.stringify(body));
  }).listen(Number(process.env.PORT), "127.0.0.1", () => console.log("listening"));
}
