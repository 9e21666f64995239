import { workerBehind } from "../../core/workers.js";
import { changesElsewhere } from "../../criteria/effects.js";
import { blocks } from "../../explore/jobs/queues.js";
import type { Asked, Call, CallEvent } from "../../model/call.js";
import type { Config } from "../../model/config.js";
import { withoutQuery } from "../../util/http.js";
import { shorten } from "../../util/text.js";
import type { World } from "../../world/world.js";
import { BusyCalls } from "../observers/busy-calls.js";
import { isEffect } from "./call-effects.js";

/** How many calls of one step are listed, and how much of each. */
const [LISTED_CALLS, LINE_LENGTH] = [40, 300];

/** Enough of a long statement to reach the table behind its columns. */
const GIST_LENGTH = 8000;

/** A call with none of its values, which may be secrets. */
function gistOf(asked: Asked): string {
  if (asked.kind === "http") return `${asked.method} ${withoutQuery(asked.path)}`;
  if (asked.kind === "command") return asked.name;
  if (asked.kind === "mail") return "MAIL";
  const sql = asked.sql?.slice(0, GIST_LENGTH) ?? "(a statement too long to read)";
  return sql
    .replace(/'[^']*(?:'|$)|(?<![\w$])\d+/g, "?")
    .replace(/\s+/g, " ")
    .trim();
}

/** The same each time that a poller makes the call. */
export function habitOf({ dependency, asked, process }: Call): string {
  return `${dependency}: ${gistOf(asked)}${workerBehind(process) ? ` (${process})` : ""}`;
}

function lineOf(call: Call): string {
  const { outcome } = call;
  const answer =
    outcome?.kind === "error" ? `error ${outcome.code}` : outcome?.kind === "ok" ? outcome.answer : "no answer";
  return shorten(habitOf(call), LINE_LENGTH) + (answer ? ` → ${answer}` : "");
}

/** The calls that a world's dependencies get from now on, until `stop`. */
export class CallRecorder {
  /** Those that may be effects. */
  readonly outgoing: Call[] = [];
  /** The dependencies that got anything at all. */
  readonly called = new Set<string>();
  /** By dependency: why some of what it got could not be read. */
  readonly unread = new Map<string, string>();
  readonly #listed: Call[] = [];
  #count = 0;
  /** Calls that are under way, and no habit of the service's. */
  readonly #busy = new BusyCalls();
  readonly #stops: (() => void)[];

  /** Of calls to any but the `wanted` dependencies, nothing is kept but the list. */
  constructor(
    world: World,
    { dependencies }: Config,
    wanted: string[],
    private readonly isHabit: (call: Call) => boolean,
  ) {
    this.#stops = dependencies.flatMap((dependency) => {
      const { calls } = world.instance(dependency.name);
      const keeps = wanted.includes(dependency.name) && changesElsewhere(dependency);
      const stop = calls.subscribe((event) => this.#take(dependency.name, event, keeps));
      return keeps ? [stop, calls.wantInput()] : [stop];
    });
  }

  /** For how long the service has done nothing but what it always does. */
  get quietMs(): number {
    return this.#busy.quietMs;
  }

  get lines(): string[] {
    const more = this.#count - this.#listed.length;
    return [...this.#listed.map(lineOf), ...(more > 0 ? [`and ${more} more`] : [])];
  }

  stop(): void {
    for (const stop of this.#stops.splice(0)) stop();
  }

  #take(dependency: string, event: CallEvent, keeps: boolean): void {
    this.called.add(dependency);
    if (event.kind === "unread") this.unread.set(dependency, event.reason);
    if (event.kind === "outcome") this.#busy.end(event.call);
    if (event.kind !== "call") return;
    const { call } = event;
    if (++this.#count <= LISTED_CALLS) this.#listed.push(call);
    if (keeps && isEffect(call.asked)) this.outgoing.push(call);
    if (!blocks(call.asked) && !this.isHabit(call)) this.#busy.begin(call);
  }
}
