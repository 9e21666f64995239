import { randomUUID } from "node:crypto";
import type { Probe } from "../../model/config.js";
import type { RequestSpec, RequestStep } from "../../model/drill.js";
import type { Attempt, ExchangeEvent } from "../../model/history.js";
import type { Body, EndedExchange, HeaderVariant } from "../../util/http.js";
import type { JsonObject } from "../../util/json.js";
import type { WorldContext } from "../../world/context.js";
import { scopeOf, type Values } from "../../world/names.js";
import type { Target } from "../../world/target.js";
import type { Journal } from "../observers/journal.js";
import { examineAnswer, learnStatements, renderPayload } from "../offload/work.js";
import { buildRequest } from "./http/build.js";
import { Cookies } from "./http/cookies.js";
import { type FollowOptions, follow } from "./http/follow.js";
import { KUBELET_AGENT, KUBELET_READING, probeSequel } from "./http/kubelet.js";
import { bucketAddressed } from "./http/presigned.js";
import { nextHop } from "./http/redirect.js";
import { signRequest } from "./http/sign.js";
import { uploadOf } from "./http/upload.js";

export interface AttemptOptions {
  /** The body that the request got with no fault on. */
  healthy?: Body;
  /** Called before the answer is compared, which may take a while. */
  onAnswer?(): Promise<void>;
  /** Gives what the step's `effect:` captures find, by their names. */
  captureEffects?(): Promise<JsonObject>;
  /** The value of `${{ uuid }}`, for a request that is sent again as it was. */
  uuid?: string;
}

/** Somebody who sends requests to the service, and keeps the cookies and captures that they yield. */
export class Caller {
  #cookies = new Cookies();
  #vars: Values = {};

  constructor(
    private readonly shared: WorldContext,
    private readonly target: Target,
    private readonly journal: Journal,
  ) {}

  /** A caller who starts with what this one has, and shares nothing that either gets afterwards. */
  fork(vars?: Values): Caller {
    const fork = new Caller(this.shared, this.target, this.journal);
    fork.#cookies = this.#cookies.copy();
    fork.#vars = vars ? { ...this.#vars, ...vars } : this.#vars;
    return fork;
  }

  /** Like `fork`, with no cookies, and with `vars` in place of the captures of those names. */
  withoutCookies(vars: Values): Caller {
    const fork = new Caller(this.shared, this.target, this.journal);
    fork.#vars = { ...this.#vars, ...vars };
    return fork;
  }

  /** All its cookies, whatever their paths. */
  get cookieHeader(): string {
    return this.#cookies
      .list()
      .map(({ key, value = "" }) => `${key}=${value}`)
      .join("; ");
  }

  get values(): Values {
    return { ...this.target.values, ...this.#vars };
  }

  /** Sends a probe as the kubelet does: no cookies, and redirects followed. */
  async probe(probe: Probe, timeout = this.shared.project.config.service.probeTimeout): Promise<ExchangeEvent> {
    const { project, signal } = this.shared;
    const exchange = await this.#exchange({ ...probe, method: "GET", timeout }, this.values, true);
    if (exchange.answer.status !== null) await learnStatements(exchange.answer.body, project.config, signal);
    return exchange;
  }

  /** Sends a step once, takes its captures, and compares the answer with what it pins. */
  async attempt(step: RequestStep, options: AttemptOptions = {}): Promise<Attempt> {
    const { healthy, onAnswer, captureEffects, uuid = randomUUID() } = options;
    const { project, signal } = this.shared;
    const { expect, recorded, ignore, unordered, capture, at } = step;
    const names = { values: { ...this.values, uuid }, env: this.target.env, at };
    const exchange = await this.#exchange(step, names.values, false);
    await onAnswer?.();

    const { vars, isCaptured, differences, additions, concealed } = await examineAnswer(
      {
        pins: { expect, recorded, ignore, unordered, capture },
        answer: exchange.answer,
        healthy: expect?.names && healthy,
        fromEffects: await captureEffects?.(),
        cookies: capture ? this.#cookies.list() : [],
        dependencies: project.config.dependencies.map(({ name, words }) => ({ name, words })),
        names,
      },
      signal,
    );
    if (concealed) this.shared.redactor.conceal(concealed);
    if (capture && isCaptured) this.#vars = { ...this.#vars, ...vars };
    const values = { ...names.values, ...vars };
    return { step, exchange, differences, additions, values, env: names.env };
  }

  async #exchange(spec: RequestSpec, values: Values, probe: boolean): Promise<ExchangeEvent> {
    const { project, redactor, signal } = this.shared;
    const { json, body, form, at, timeout = project.config.service.requestTimeout } = spec;
    const { url, env, agent, faults } = this.target;
    const scope = scopeOf(values, env, at);
    const bucket = bucketAddressed(spec, project.config.dependencies, values, scope);
    const base = bucket?.origin ?? url;
    const payload =
      (await renderPayload({ written: { json, body, form }, names: { values, env, at } }, signal)) ??
      (await uploadOf(spec, scope, project.read));
    const built = buildRequest(spec, {
      base,
      former: this.target.formerUrls,
      scope,
      payload,
      userAgent: probe ? KUBELET_AGENT : "node",
    });
    const request = spec.sign ? signRequest(built, spec.sign, { scope, redactor, at }) : built;

    const manner: Omit<FollowOptions, "timeoutMs" | "signal"> = probe
      ? { ...KUBELET_READING, sequelOf: (hop, response) => probeSequel(hop, response, this.target) }
      : {
          cookies: bucket ? undefined : this.#cookies,
          events: spec.events,
          sequelOf: spec.follow ? nextHop : () => undefined,
        };
    const { passed, ...last } = await follow(
      { origin: base, request },
      { ...manner, timeoutMs: timeout, signal, agent: bucket ? undefined : agent },
    );

    const eventOf = (exchange: EndedExchange): ExchangeEvent => ({
      kind: "exchange",
      at,
      faults,
      probe,
      ...(bucket && { sentTo: bucket.name }),
      ...exchange,
    });
    const event = eventOf(last);
    for (const hop of passed.filter(this.#leaks)) this.journal.add(eventOf(hop), this.#matters);
    this.journal.add(event, this.#matters);
    return event;
  }

  #holdsSecret(texts: string[]): boolean {
    return this.shared.redactor.find(texts.join("\n")).length > 0;
  }

  /** A redirect on the way to an answer is of interest only for a secret in it. */
  readonly #leaks = ({ answer }: EndedExchange): boolean =>
    answer.status !== null && this.#holdsSecret([answer.body.text ?? "", ...answer.headers.map(([, value]) => value)]);

  /** Without a contract only a secret makes a header matter, so dates and request ids are not hoarded. */
  readonly #matters = ([, values]: HeaderVariant): boolean => {
    const { contract, config } = this.shared.project;
    return !!contract || !!config.openapi || this.#holdsSecret(values);
  };
}
