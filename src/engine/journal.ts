import type { Span } from "../model/errors.js";
import type { Event, ExchangeEvent } from "../model/observation.js";

function sameOutcome(a: ExchangeEvent, b: ExchangeEvent): boolean {
  if (a.faults !== b.faults || a.answer.status !== b.answer.status) return false;
  return a.answer.status === null || b.answer.status === null || a.answer.body.bytes.equals(b.answer.body.bytes);
}

/** What has happened in the task at hand. */
export class Journal {
  #events: Event[] = [];
  readonly #latest = new Map<Span, ExchangeEvent>();

  note(kind: Exclude<Event["kind"], "exchange">, text: string, at?: Span): void {
    this.#events.push({ kind, time: performance.now(), text, at });
  }

  /** Polling repeats a request hundreds of times, so an exchange that ends as the last from its line did is left out. */
  add(exchange: ExchangeEvent): void {
    const previous = this.#latest.get(exchange.at);
    if (previous && sameOutcome(previous, exchange)) return;
    this.#latest.set(exchange.at, exchange);
    this.#events.push(exchange);
  }

  /** Hands the events over, and starts afresh. */
  take(): Event[] {
    this.#latest.clear();
    return this.#events.splice(0);
  }
}
