import { type IncomingMessage, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import { Writable } from "node:stream";
import type { Call, CallOutcome, Connection, HttpRequest } from "../../model/call.js";
import { reset } from "../../proxy/sockets.js";
import { INTERVENTIONS } from "../calls/calls.js";
import { type Reporter, SKIPPED, UNKNOWN } from "../calls/reporter.js";
import { headersOf } from "./messages.js";

/** A longer body streams by, and is not kept. */
export const LONGEST_BODY = 1024 * 1024;

/** An answer that may never end. */
const EVENT_STREAM = /^content-type:\s*text\/event-stream/im;

/** With `fails`, the call is to get a server's error. */
type Serve = (request: IncomingMessage, response: ServerResponse, fails: boolean) => void;

/** Settles when one of the events comes. */
function firstOf(...events: [NodeJS.EventEmitter, string][]): Promise<void> {
  return new Promise((resolve) => {
    const done = (): void => {
      for (const [emitter, name] of events) emitter.off(name, done);
      resolve();
    };
    for (const [emitter, name] of events) emitter.on(name, done);
  });
}

function outcomeOf({ headersSent, statusCode }: ServerResponse): CallOutcome {
  if (!headersSent) return UNKNOWN;
  return statusCode < 400 ? { kind: "ok", answer: String(statusCode) } : { kind: "error", code: String(statusCode) };
}

/** A response that goes nowhere, and closes when it is complete or its caller has gone. */
function unheardResponse(request: IncomingMessage): ServerResponse {
  const response = new ServerResponse(request);
  let isHead = true;
  const sink = new Writable({
    write(bytes: Buffer, _encoding, done) {
      if (isHead && EVENT_STREAM.test(bytes.toString("latin1"))) sink.destroy();
      isHead = false;
      done();
    },
    highWaterMark: Number.MAX_SAFE_INTEGER,
  });
  response.assignSocket(sink as Socket);
  void firstOf([response, "finish"], [request.socket, "close"]).then(() => sink.destroy());
  return response;
}

/** Logs the calls of one connection, and carries out what a trap asks. */
export class HttpCalls {
  readonly #connection: Connection;
  /** Set while a call keeps back those that are pipelined behind it. */
  #barrier: Promise<void> | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly reporter: Reporter,
    private readonly serve: Serve,
  ) {
    this.#connection = reporter.connection();
    // Each pipelined call listens for the close.
    socket.setMaxListeners(0);
  }

  take(request: IncomingMessage, response: ServerResponse): void {
    // The parser goes on through the chunk at hand after a reset.
    if (this.socket.destroyed) return;
    if (this.#barrier) {
      void this.#barrier.then(() => this.take(request, response));
      return;
    }
    const { method = "", url: path = "" } = request;
    const asked: HttpRequest = { kind: "http", method, path, headers: headersOf(request) };
    const { call, released } = this.reporter.begin(this.#connection, { asked, possible: INTERVENTIONS });
    if (!released || call.intervention === "error") void this.#send(call, asked, request, response);
    else {
      this.#barrier = this.#intervene(call, asked, response, released).then(() => {
        this.#barrier = undefined;
      });
    }
  }

  async #intervene(call: Call, asked: HttpRequest, response: ServerResponse, released: Promise<void>): Promise<void> {
    const { socket } = this;
    const { req: request } = response;
    const way = call.intervention;
    if (way === "lost") await this.#send(call, asked, request, unheardResponse(request));
    else if (way === "hold") {
      await Promise.race([released, firstOf([socket, "close"])]);
      if (socket.writable) return void this.#send(call, asked, request, response);
    }
    this.reporter.end(call, SKIPPED);
    request.resume();
    // A caller that gives up sends its FIN.
    if (way === "hang") await Promise.race([released, firstOf([socket, "end"], [socket, "close"])]);
    // A response gets the socket when those ahead of it are complete.
    if (!response.socket && socket.writable) await firstOf([response, "socket"], [socket, "close"]);
    reset(socket);
  }

  /** Settles with the outcome, which waits for the body too: an answer may come before it. */
  async #send(call: Call, asked: HttpRequest, request: IncomingMessage, response: ServerResponse): Promise<void> {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= LONGEST_BODY) chunks.push(chunk);
    });
    // Node throws away the body of an answered request that nobody has begun to read.
    request.read(0);
    const closed: [Socket, string] = [this.socket, "close"];
    const ends = [firstOf([request, "end"], closed), firstOf([response, "close"], closed)];
    this.serve(request, response, call.intervention === "error");
    await Promise.all(ends);
    if (request.readableEnded && size <= LONGEST_BODY) asked.body = Buffer.concat(chunks);
    this.reporter.end(call, outcomeOf(response));
  }
}
