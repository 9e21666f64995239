import type { IncomingMessage, ServerResponse } from "node:http";
import { finished } from "node:stream/promises";
import { messageOf } from "../../../core/errors.js";
import type { Scope } from "../../../core/template.js";
import type { Unanswered } from "../../../model/call.js";
import { describeRequest } from "../../../util/http.js";
import type { Json } from "../../../util/json.js";
import type { Stub } from "../../dependency.js";
import type { Backend } from "../gateway.js";
import { answer } from "../messages.js";
import { StubMemory } from "./memory.js";
import { replyTo } from "./reply.js";
import { matches, readTarget, type StubRoute } from "./route.js";
import { describeUnfilled, describeUnmatched } from "./unanswered.js";

export interface StubSettings {
  name: string;
  routes: StubRoute[];
  /** The values of the answers' `env.X`, under those names. */
  env: Record<string, string>;
  /** Tells whether the message made it into the report. */
  report(message: string): boolean;
}

/** One world's stub. It answers each call from the first route that matches it. */
export class StubBackend implements Stub {
  #values: Readonly<Record<string, Json>> = {};
  readonly #memory = new StubMemory();
  /** By message: when it first applied. */
  readonly #unanswered = new Map<string, number>();

  constructor(private readonly settings: StubSettings) {}

  setValues(values: Readonly<Record<string, Json>>): void {
    this.#values = values;
  }

  save(): () => void {
    return this.#memory.save();
  }

  takeUnanswered(): Unanswered[] {
    const taken = [...this.#unanswered].map(([message, time]) => ({ message, time }));
    this.#unanswered.clear();
    return taken;
  }

  readonly serve: Backend["serve"] = (request, response, fields) => {
    const { name, routes } = this.settings;
    const { method = "", url = "" } = request;
    const sent = readTarget(url);
    const route = routes.find((candidate) => matches(candidate, method, sent));
    if (route) return void this.#answer(route, request, response, this.#scope(fields));
    this.#report(describeUnmatched(name, method, url, routes));
    const known = routes.map(describeRequest);
    answer(response, 404, JSON.stringify({ error: `No route matches ${method} ${url}`, routes: known }));
  };

  /** The stub's own address is the one that its caller was given, so a link in an answer keeps to the caller's proxy. */
  #scope(fields: Record<string, string | number>): Scope {
    const { name: own, env } = this.settings;
    return (name) => {
      const isOwn = name.startsWith(`${own}.`);
      const value = env[name] ?? (isOwn ? fields[name.slice(own.length + 1)] : this.#values[name]);
      if (value === undefined) throw new Error(`${name} has no value`);
      return value;
    };
  }

  async #answer(route: StubRoute, request: IncomingMessage, response: ServerResponse, scope: Scope): Promise<void> {
    try {
      const { status, body, headers } = await this.#memory.reply(route, request, (it) => replyTo(request, it, scope));
      // Under `Connection: close` the answer ends the connection, and a body that came later would be missing from the call's effect.
      await finished(request.resume());
      answer(response, status, body, headers);
    } catch (error) {
      if (request.socket.destroyed) return;
      const message = describeUnfilled(this.settings.name, describeRequest(route), messageOf(error));
      this.#report(message);
      answer(response, 500, JSON.stringify({ error: { message } }));
    }
  }

  #report(message: string): void {
    if (this.settings.report(message) && !this.#unanswered.has(message))
      this.#unanswered.set(message, performance.now());
  }
}
