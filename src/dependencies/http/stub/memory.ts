import type { IncomingMessage } from "node:http";
import { describeRequest, IDEMPOTENCY_HEADER, withoutQuery } from "../../../util/http.js";
import type { Reply } from "./reply.js";
import { answerAfter, type StubAnswer, type StubRoute } from "./route.js";

/** These ask for a retry, which then has to be able to get further. */
function asksForRetry({ status }: StubAnswer): boolean {
  return status >= 500 || [408, 409, 425, 429].includes(status);
}

/**
 * What one world's stub has answered: how far each sequence has got, and the reply to each idempotency key. It lasts as
 * long as the world's data does, so `explore` puts it back with the data between trials.
 */
export class StubMemory {
  #counts = new Map<string, number>();
  #replies = new Map<string, Promise<Reply>>();

  /** Decides at once, so that calls which overlap get their answers in the order in which they began. */
  reply(route: StubRoute, request: IncomingMessage, make: (answer: StubAnswer) => Promise<Reply>): Promise<Reply> {
    const { method = "", url = "", headers } = request;
    const resource = `${describeRequest(route)} ${withoutQuery(url)}`;
    const [, key] = Object.entries(headers).find(([name]) => IDEMPOTENCY_HEADER.test(name)) ?? [];
    const id = key && !/^(GET|HEAD|OPTIONS)$/.test(method) ? `${resource} ${key}` : undefined;
    const earlier = id && this.#replies.get(id);
    if (earlier) return earlier;

    const count = this.#counts.get(resource) ?? 0;
    if (route.later) this.#counts.set(resource, count + 1);
    const answer = answerAfter(route, count);
    const reply = make(answer);
    if (id && !asksForRetry(answer)) {
      this.#replies.set(id, reply);
      reply.catch(() => this.#replies.delete(id));
    }
    return reply;
  }

  /** The returned function forgets all calls from now on, any number of times. */
  save(): () => void {
    const [counts, replies] = [new Map(this.#counts), new Map(this.#replies)];
    return () => {
      this.#counts = new Map(counts);
      this.#replies = new Map(replies);
    };
  }
}
