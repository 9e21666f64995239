/** A request and the redirects that follow it, on one clock. */

import { timedOut } from "../../../criteria/answers.js";
import { type Answer, type EndedExchange, headerValues, type NoAnswer } from "../../../util/http.js";
import { readBody } from "../../offload/work.js";
import type { Cookies } from "./cookies.js";
import { joinBytes } from "./join-bytes.js";
import { givenUp, type Hop, redirectOf, type Sequel } from "./redirect.js";
import { type Received, type SendOptions, send } from "./send.js";

const MAX_REDIRECTS = 10;

export interface FollowOptions extends SendOptions {
  cookies?: Cookies;
  sequelOf(hop: Hop, response: Received): Sequel | Promise<Sequel>;
}

export interface Followed extends EndedExchange {
  /** Where the first response redirected to. */
  redirectedTo?: string;
  /** The responses on the way, which are not the answer. */
  passed: EndedExchange[];
}

async function toAnswer({ status, ms, headers, chunks, defect }: Received, signal: AbortSignal): Promise<Answer> {
  return { status, ms, headers, body: await readBody({ raw: await joinBytes(chunks), headers, defect }, signal) };
}

/** Says which request of a chain failed, since it is not the one that the user wrote. */
function afterRedirect(first: Hop, { origin, request }: Hop, failure: NoAnswer): NoAnswer {
  const address = `${origin.protocol}//${headerValues(request.headers, "host")[0]}${request.path}`;
  // A plain server may take the handshake for the start of a request, and wait for the rest. That is not slowness.
  const isPlainPort = first.origin.protocol === "http:" && origin.href === `https://${first.origin.host}/`;
  if (isPlainPort && timedOut(failure)) return givenUp(`no TLS handshake after a redirect to ${address}`);
  return { ...failure, responded: true, detail: `${failure.detail} after a redirect to ${address}` };
}

/** Only the time spent waiting for the service counts, towards the answer's time and towards its limit. */
export async function follow(first: Hop, { cookies, sequelOf, ...options }: FollowOptions): Promise<Followed> {
  const time = performance.now();
  const passed: EndedExchange[] = [];
  let redirectedTo: string | undefined;
  for (let hop = first, ms = 0; ; ) {
    const url = hop.origin.origin + hop.request.path;
    const request = cookies?.addTo(hop.request, url) ?? hop.request;
    const outcome = await send(hop.origin, request, { ...options, timeoutMs: options.timeoutMs - ms });
    const sent = { time, endedAt: performance.now(), request };
    ms += outcome.ms;
    const ending = (answer: Answer): Followed => ({ ...sent, answer: { ...answer, ms }, redirectedTo, passed });
    if (outcome.status === null) return ending(hop === first ? outcome : afterRedirect(first, hop, outcome));

    if (hop === first) redirectedTo = redirectOf(hop, outcome)?.href.replace(hop.origin.origin, "");
    const answer = await toAnswer(outcome, options.signal);
    cookies?.store(answer, url);
    const sequel = await sequelOf(hop, outcome);
    if (!sequel) return ending(answer);
    passed.push({ ...sent, answer });
    if ("status" in sequel) return ending(sequel);
    if (passed.length === MAX_REDIRECTS) return ending(givenUp(`stopped after ${MAX_REDIRECTS} redirects`));
    hop = sequel;
  }
}
