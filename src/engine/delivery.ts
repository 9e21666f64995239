/** Proof that each fault of a scenario reached the service. */
import { describeRequest, type FaultStep, isRepeatable } from "../model/drill.js";
import { InconclusiveError, type Span } from "../model/errors.js";
import { passes } from "../model/exchange.js";
import { describeFault, type Fault } from "../model/fault.js";
import type { StepResult, UnfeltFault } from "../model/observation.js";
import type { StepContext } from "./request-step.js";

interface Delivery {
  at: Span;
  dependency: string;
  fault: Fault;
  hitsBefore: number;
  /** Set when the fault ends. */
  hit?: boolean;
}

/** Switches a scenario's faults on and off, and notes for each whether a call met it. */
export class Deliveries {
  readonly #all: Delivery[] = [];

  constructor(private readonly context: StepContext) {}

  get any(): boolean {
    return this.#all.length > 0;
  }

  async begin({ faults, at }: FaultStep): Promise<void> {
    const { session } = this.context;
    this.#close(Object.keys(faults));
    for (const [dependency, fault] of Object.entries(faults)) {
      this.#all.push({ at, dependency, fault, hitsBefore: session.world.instance(dependency).usage().faultHits });
      await session.breakDependency(dependency, fault, at);
    }
  }

  async heal(names = Object.keys(this.context.session.target.faults), at?: Span): Promise<void> {
    this.#close(names);
    await this.context.session.heal(names, at);
  }

  /** Once all is healed: the faults of which there is no sign. */
  async unfelt(results: StepResult[]): Promise<UnfeltFault[]> {
    const unfelt: UnfeltFault[] = [];
    for (const { at, dependency, fault } of this.#all.filter(({ hit }) => !hit)) {
      const under = results.filter(({ exchange }) => exchange.faults[dependency] === fault);
      if (fault.kind === "down" && (await this.#wasRefused(dependency, under))) continue;
      unfelt.push({ at, dependency, fault, requestFailed: under.some(({ exchange }) => !passes(exchange.answer)) });
    }
    return unfelt;
  }

  /** A closed port counts no callers, so that the service tried is inferred: its answer changed, or the request connects now. */
  async #wasRefused(dependency: string, under: StepResult[]): Promise<boolean> {
    const { session, caller, healthy } = this.context;
    if (under.some(({ step, exchange }) => !passes(exchange.answer) && healthy.has(describeRequest(step)))) {
      session.conditions.used.add(dependency);
      return true;
    }
    const connections = (): number => session.world.instance(dependency).usage().connections;
    // A write may not be sent again, so there it has to do that the service uses the proxy at all.
    const before = under.every(({ step }) => isRepeatable(step)) ? connections() : 0;
    for (const { step } of under) if (connections() === before && isRepeatable(step)) await caller.fork().attempt(step);
    return connections() > before;
  }

  #close(names: string[]): void {
    for (const delivery of this.#all.filter(({ dependency, hit }) => hit === undefined && names.includes(dependency))) {
      const { dependency, fault, at, hitsBefore } = delivery;
      const { faultHits, undeliverable } = this.context.session.world.instance(dependency).usage();
      if (undeliverable)
        throw new InconclusiveError(`The fault ${describeFault(fault)} did not reach ${dependency}: ${undeliverable}`, {
          at,
        });
      delivery.hit = faultHits > hitsBefore;
    }
  }
}
