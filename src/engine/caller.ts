import { randomUUID } from "node:crypto";
import { compareAnswer } from "../match/response.js";
import type { Probe } from "../model/config.js";
import type { RequestSpec, RequestStep } from "../model/drill.js";
import type { Answer, Body, Request } from "../model/exchange.js";
import type { Attempt, ExchangeEvent } from "../model/observation.js";
import type { Scope } from "../model/template.js";
import { scopeOf, type Values } from "../world/names.js";
import type { Target } from "../world/target.js";
import type { Surroundings } from "../world/world.js";
import { takeCaptures } from "./captures.js";
import { buildRequest } from "./http/build.js";
import { Cookies } from "./http/cookies.js";
import { MAX_REDIRECTS, nextHop, redirectOf } from "./http/redirect.js";
import { send } from "./http/send.js";
import type { Journal } from "./journal.js";

/** The kubelet reads no more of a probe's body than this. */
const PROBE_BYTES = 10 * 1024;

/** Somebody who sends requests to the service, and keeps the cookies and captures that they yield. */
export class Caller {
  #cookies = new Cookies();
  #vars: Values = {};

  constructor(
    private readonly surroundings: Surroundings,
    private readonly target: Target,
    private readonly journal: Journal,
  ) {}

  /** A caller who starts with what this one has, and shares nothing that either gets afterwards. */
  fork(): Caller {
    const fork = new Caller(this.surroundings, this.target, this.journal);
    fork.#cookies = this.#cookies.copy();
    fork.#vars = this.#vars;
    return fork;
  }

  get values(): Values {
    return { ...this.target.values, ...this.#vars };
  }

  /** Sends a probe as the kubelet does: no cookies, and redirects followed. */
  probe(probe: Probe, timeout = this.surroundings.project.config.service.probeTimeout): Promise<ExchangeEvent> {
    const spec = { ...probe, method: "GET", follow: true, timeout };
    return this.#exchange(spec, scopeOf(this.values, this.target.env, probe.at), true);
  }

  /** Sends a step once, takes its captures, and compares the answer with what it pins. */
  async attempt(step: RequestStep, healthy?: Body): Promise<Attempt> {
    const before = { ...this.values, uuid: randomUUID() };
    const exchange = await this.#exchange(step, scopeOf(before, this.target.env, step.at), false);
    const { vars, missing } = takeCaptures(step.capture ?? {}, exchange.answer, this.#cookies);
    if (step.capture && missing.length === 0) this.#vars = { ...this.#vars, ...vars };

    const values = step.capture ? { ...before, ...vars } : before;
    const scope = scopeOf(values, this.target.env, step.at);
    const { dependencies } = this.surroundings.project.config;
    const wordsOf = (name: string): string[] =>
      dependencies.find((dependency) => dependency.name === name)?.words ?? [];
    const { differences, additions } = compareAnswer(step, exchange.answer, { scope, wordsOf, healthy });
    const uncaptured = exchange.answer.status === null ? [] : missing;
    return { step, exchange, differences: [...differences, ...uncaptured], additions, values, scope };
  }

  async #exchange(spec: RequestSpec, scope: Scope, probe: boolean): Promise<ExchangeEvent> {
    const { project, signal } = this.surroundings;
    const { url: base, agent, faults } = this.target;
    const time = performance.now();
    const deadline = time + (spec.timeout ?? project.config.service.requestTimeout);
    const cookies = probe ? undefined : this.#cookies;

    const hop = async (bare: Request): Promise<{ request: Request; answer: Answer }> => {
      const url = base.origin + bare.path;
      const request = cookies?.addTo(bare, url) ?? bare;
      const limits = {
        timeoutMs: deadline - performance.now(),
        events: spec.events,
        enoughBytes: probe ? PROBE_BYTES : undefined,
      };
      const answer = await send(base, request, { ...limits, signal, agent });
      await cookies?.store(answer, url);
      return { request, answer };
    };

    let bare = buildRequest(spec, { base, scope, read: project.read, userAgent: probe ? "kube-probe/1.31" : "node" });
    let { request, answer } = await hop(bare);
    const redirectedTo = redirectOf(bare, answer, base)?.href.replace(base.origin, "");
    for (let hops = 1, next = spec.follow && nextHop(bare, answer, base); next; next = nextHop(bare, answer, base)) {
      if (hops++ === MAX_REDIRECTS) {
        answer = { status: null, ms: 0, why: "reset", detail: `stopped after ${MAX_REDIRECTS} redirects` };
        break;
      }
      const spent = answer.ms;
      bare = next;
      ({ request, answer } = await hop(bare));
      answer.ms += spent;
    }
    const exchange: ExchangeEvent = {
      kind: "exchange",
      time,
      request,
      answer,
      at: spec.at,
      faults,
      probe,
      redirectedTo,
    };
    this.journal.add(exchange);
    return exchange;
  }
}
