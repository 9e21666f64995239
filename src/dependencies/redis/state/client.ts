/** firedrill's own connection to a Redis, on which the server tells which keys have changed. */
import type { Socket } from "node:net";
import { dial } from "../../../proxy/sockets.js";
import { decodePart } from "../../network/address.js";
import type { Server } from "../../network/server.js";
import { readToken } from "../resp.js";

/** Text has one character for each byte, since keys and values may be binary. */
export type Value = string | null | Value[];

const SILENCE_MS = 30_000;

/** The server's refusal of a command, as against a connection that failed. */
export class Refused extends Error {}

function encode(words: string[]): Buffer {
  return Buffer.from(`*${words.length}\r\n${words.map((word) => `$${word.length}\r\n${word}\r\n`).join("")}`, "latin1");
}

/** Speaks RESP3, so that one connection carries both the replies and the news of changes, in order. */
export class TrackingClient {
  readonly #socket: Socket;
  readonly #asked: { resolve(value: Value): void; reject(error: Error): void }[] = [];
  #failure: Error | undefined;
  #unread: Buffer[] = [];
  /** How many more bytes the token at hand needs at least. */
  #lacking = 0;
  /** The aggregates that have begun, the innermost last. */
  readonly #open: { type: string; parts: number; items: Value[] }[] = [];

  /** `onChange` is given the keys, of whatever database, or nothing after a flush. */
  private constructor(
    server: Server,
    private readonly onChange: (keys: string[] | undefined) => void,
  ) {
    this.#socket = dial(server)
      .on("data", (chunk: Buffer) => this.#receive(chunk))
      .on("error", (error) => this.#fail(error))
      .on("end", () => this.close())
      .on("timeout", () => this.#asked.length > 0 && this.#fail(new Error("the server did not answer")))
      .setTimeout(SILENCE_MS);
  }

  /** With no `onChange`, nothing is tracked. */
  static async open(server: Server, onChange?: (keys: string[] | undefined) => void): Promise<TrackingClient> {
    const client = new TrackingClient(server, onChange ?? (() => {}));
    const asBytes = (part?: string): string => Buffer.from(decodePart(part)).toString("latin1");
    const [user, password] = [asBytes(server.parts.user), asBytes(server.parts.password)];
    try {
      await client.ask("HELLO", "3", ...(password ? ["AUTH", user || "default", password] : []));
      if (onChange) await client.ask("CLIENT", "TRACKING", "ON", "BCAST");
    } catch (error) {
      client.close();
      throw error;
    }
    return client;
  }

  ask(...words: string[]): Promise<Value> {
    if (this.#failure) return Promise.reject(this.#failure);
    this.#socket.write(encode(words));
    return new Promise((resolve, reject) => void this.#asked.push({ resolve, reject }));
  }

  close(): void {
    this.#fail(new Error("the connection to the server has ended"));
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#socket.destroy();
    for (const { reject } of this.#asked.splice(0)) reject(this.#failure);
  }

  #receive(chunk: Buffer): void {
    this.#unread.push(chunk);
    this.#lacking -= chunk.length;
    if (this.#lacking > 0) return;
    const bytes = Buffer.concat(this.#unread);
    for (let offset = 0; ; ) {
      const token = readToken(bytes, offset);
      if (token === "unknown") return void this.#fail(new Error("the server does not speak RESP"));
      if (token === "more" || token.end > bytes.length) {
        [this.#unread, this.#lacking] = [[bytes.subarray(offset)], token === "more" ? 0 : token.end - bytes.length];
        return;
      }
      const { type, lineEnd, end, parts } = token;
      const text = bytes.toString("latin1", end > lineEnd ? lineEnd : offset + 1, end - 2);
      if (parts > 0) this.#open.push({ type, parts, items: [] });
      else this.#complete(type, "*%~".includes(type) ? [] : type === "_" ? null : text);
      offset = end;
    }
  }

  #complete(type: string, value: Value): void {
    const outer = this.#open.at(-1);
    if (outer) {
      if (outer.items.push(value) < outer.parts) return;
      this.#open.pop();
      this.#complete(outer.type, outer.items);
    } else if (type === ">") this.onChange(Array.isArray(value?.[1]) ? value[1].map(String) : undefined);
    else if (type === "-" || type === "!") this.#asked.shift()?.reject(new Refused(String(value)));
    else this.#asked.shift()?.resolve(value);
  }
}
