/** From an answer as it is written to what one call gets. */

import { randomUUID } from "node:crypto";
import { type IncomingMessage, validateHeaderValue } from "node:http";
import { namesIn, renderJson, renderText, type Scope, soleName } from "../../../core/template.js";
import { type Json, mapLeaves, stringifyJson } from "../../../util/json.js";
import { mapValues } from "../../../util/objects.js";
import { echoed, readParts } from "./echo.js";
import { readEcho } from "./names.js";
import type { StubAnswer } from "./route.js";

export interface Reply {
  status: number;
  body: string;
  headers: Record<string, string>;
}

/** What the call leaves out is `null` as a whole JSON value, and empty within a text. */
export async function replyTo(request: IncomingMessage, written: StubAnswer, world: Scope): Promise<Reply> {
  const { status, json, body = "", headers = {} } = written;
  const echoes = namesIn([json, body, headers]).flatMap((name) => readEcho(name) ?? []);
  const parts = await readParts(request, echoes);
  const own = new Map<string, Json>([
    ["uuid", randomUUID()],
    ["now", Math.floor(Date.now() / 1000)],
  ]);
  const lookUp = (name: string): Json | undefined => {
    const echo = readEcho(name);
    return echo ? echoed(echo, parts) : (own.get(name) ?? world(name));
  };
  const scope: Scope = (name) => {
    const value = lookUp(name);
    return value === undefined ? "" : value;
  };
  const filled = mapValues(headers, (text, name) => {
    const value = renderText(text, scope);
    validateHeaderValue(name, value);
    return value;
  });
  if (json === undefined) return { status, body: renderText(body, scope), headers: filled };
  const withNulls = mapLeaves(json, (leaf) => {
    const name = typeof leaf === "string" && soleName(leaf);
    return name && lookUp(name) === undefined ? null : leaf;
  });
  return {
    status,
    body: stringifyJson(renderJson(withNulls, scope)),
    headers: { "content-type": "application/json", ...filled },
  };
}
