/** Calls in, a drill out. Nothing here touches the disk or the network. */
import { headerValues } from "../../util/http.js";
import type { Json, JsonObject } from "../../util/json.js";
import { type Call, textsOf, type Visit } from "../call.js";
import { bodyOf, Uploads } from "./body.js";
import { Chain } from "./chain.js";
import { isCredential, looksLikeKey } from "./credentials.js";
import { cookiesSent, cookiesSet, sortHeaders } from "./headers.js";
import { Rewriter } from "./rewrite.js";
import { ScriptValues } from "./script-values.js";
import { Secrets, type SecretsSettings } from "./secrets.js";
import { withoutRepeats } from "./select.js";
import { freeName } from "./words.js";

export interface DraftSettings extends SecretsSettings {
  /** The variables that the project's `before` steps capture. */
  variables: string[];
  /** Where uploads go, from the drill's folder. */
  folder: string;
}

export interface Draft {
  /** The content of the drill file. */
  drill: JsonObject;
  /** Uploads, by their path from the drill's folder. */
  files: Map<string, Buffer>;
  /** The variables that the drill needs and the project does not declare, with their values where known. */
  needed: Map<string, string | undefined>;
  notes: string[];
}

/** How long a replay waits for an answer that the client had to ask for more than once. */
const PATIENCE = "10s";

const MADE_UP = "The password of a sign-up was replaced by a made-up one, there and wherever it is used.";

/** Analytics cookies, such as `_ga`. */
const TRACKER = /^_(?!_)(?!.*sess)/;

/** A scenario for each visit, with ids tied to their source and credentials taken out. */
export function draftDrill(visits: Visit[], settings: DraftSettings): Draft {
  const secrets = new Secrets(settings);
  // The first pass meets every credential, so that the second also finds each one before the field that names it.
  new Drafting(settings, secrets).scenarios(visits);
  for (const visit of visits) hideAssigned(visit, secrets);
  const drafting = new Drafting(settings, secrets);
  const drill = { version: 1, scenarios: drafting.scenarios(visits) };
  const onSource = [...noteOnHeaders(drafting.leftOut), ...(secrets.madeUp > 0 ? [MADE_UP] : [])];
  const notes = [...drafting.notes, ...(visits.some(({ isCaptured }) => isCaptured) ? [] : onSource), ...secrets.notes];
  return { drill, files: drafting.uploads.files, needed: secrets.needed, notes };
}

/** After `API_KEY=…`, a script has said what is a credential, in whichever field or path it then sends it. */
function hideAssigned({ calls, assigned }: Visit, secrets: Secrets): void {
  for (const [value, name] of assigned ?? []) {
    if (!isCredential(name) || !looksLikeKey(value)) continue;
    const isSent = calls.some((call) => textsOf(call).values.some((text) => text.includes(value)));
    if (isSent) secrets.replace(name, value, false);
  }
}

function noteOnHeaders(names: Set<string>): string[] {
  const list = [...names].sort().join(", ");
  return list
    ? [`Left out what describes the client: ${list}. If the service needs one, add it under \`headers\`.`]
    : [];
}

/** Drops what is absent or empty. */
function compact(entries: Record<string, Json | undefined>): JsonObject {
  const isEmpty = (key: string, value: Json): boolean => key !== "json" && JSON.stringify(value) === "{}";
  return Object.fromEntries(
    Object.entries(entries).flatMap(([key, value]) =>
      value === undefined || isEmpty(key, value) ? [] : [[key, value]],
    ),
  );
}

class Drafting {
  readonly uploads: Uploads;
  readonly notes = new Set<string>();
  /** The names of headers and cookies. */
  readonly leftOut = new Set<string>();

  constructor(
    private readonly settings: DraftSettings,
    private readonly secrets: Secrets,
  ) {
    this.uploads = new Uploads(settings.folder, secrets, this.notes);
  }

  scenarios(visits: Visit[]): Json[] {
    const names = new Set<string>();
    return visits.map((visit) => {
      const name = freeName(this.secrets.scrub(visit.name), (one) => names.has(one), " ");
      names.add(name);
      return { name, steps: this.#steps(withoutRepeats(visit.calls)) };
    });
  }

  #steps(calls: Call[]): Json[] {
    const chain = new Chain(this.settings.variables);
    const values = new ScriptValues(chain, this.secrets, this.notes);
    const jar = new Set<string>();
    const steps = calls.map((call) => {
      const { method, response } = call;
      const rewrite = new Rewriter(call, chain, this.secrets);
      const request = `${method} ${rewrite.target()}`;
      const headers = this.#headers(call, rewrite, jar);
      const { type, body } = bodyOf(call, rewrite, this.uploads, this.notes);
      if (type) headers["content-type"] ??= type;
      const sent = values.fill({ request, headers, ...body });

      const capture: Record<string, string> = {};
      chain.learn(call, capture);
      values.learn(call, capture);
      for (const [name] of cookiesSet(response?.headers ?? [])) jar.add(name);
      const expect = response && compact({ status: response.status, eventually: call.awaited ? PATIENCE : undefined });
      return { ...sent, follow: call.follow || undefined, events: eventsOf(call), expect, capture };
    });
    for (const note of chain.notes) this.notes.add(note);
    // Only now is it known which values each step has to capture.
    return steps.map(compact);
  }

  /** `jar` has the names of the cookies that the service has set. */
  #headers(call: Call, rewrite: Rewriter, jar: Set<string>): Record<string, string> {
    const { kept, leftOut } = sortHeaders(call);
    const headers = Object.fromEntries(kept.map(([name, value]) => [name, rewrite.header(name, value)]));
    const all = cookiesSent(call.headers);
    const cookies = all.filter(([name]) => call.isHandWritten || jar.has(name) || !TRACKER.test(name));
    for (const name of [...leftOut, ...(cookies.length < all.length ? ["analytics cookies"] : [])]) {
      this.leftOut.add(name);
    }
    // A replay keeps the cookies that the service sets, unless the step has a cookie header, which must then hold all.
    if (cookies.some(([name]) => !jar.has(name))) {
      const [written = "", second] = headerValues(call.headers, "cookie");
      const rewritten = rewrite.cookies(cookies);
      // Where nothing in it was replaced, the header keeps its own spelling.
      const isUntouched = second === undefined && rewritten === all.map((pair) => pair.join("=")).join("; ");
      headers.cookie = isUntouched ? written : rewritten;
    }
    return headers;
  }
}

function eventsOf({ response }: Call): number | undefined {
  const isStream = headerValues(response?.headers ?? [], "content-type")[0]?.startsWith("text/event-stream");
  // How many more a client saw depends on how long it stayed.
  return isStream ? 1 : undefined;
}
