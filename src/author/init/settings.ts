/** The variables, other than a dependency's address, that a service needs in order to start. */
import { escapeTemplate } from "../../core/template.js";
import type { Setting } from "./clues.js";
import { isOwnUrl, ownUrl } from "./own-url.js";
import { type KnownVariable, roleOf } from "./variables.js";

const OWN_PORT = /^(APP|API|HTTP|SERVER|WEB|LISTEN|NODE)_PORT$/;
const SIGNING_KEY = /^(\w+_)?SECRET(_KEY)?(_BASE)?$/;
/** URLs by which the service knows its callers. */
const CALLERS_URL = /^(CLIENT|WEB)_UR[LI]$|PUBLIC|FRONTEND|CORS|ORIGIN|CALLBACK|REDIRECT|SUCCESS|CANCEL|RETURN/;

/** Long enough for the libraries that ask for 32 characters. */
const MADE_UP_KEY = "not-a-secret-0123456789abcdefghijklmnopqrstuvwxyz";

function settingFor(variable: KnownVariable, all: KnownVariable[]): Setting | undefined {
  const { name, from, isLocal, example, scheme } = variable;
  if (OWN_PORT.test(name)) return { name, value: "${{ port }}", note: from };
  if (isOwnUrl(variable, all)) return { name, value: ownUrl(variable), note: `taken for its own address; ${from}` };
  if (name.endsWith("ALLOWED_HOSTS")) return { name, value: "127.0.0.1", note: from };
  if (/^FORCE_(HTTPS|SSL)$/.test(name)) return { name, value: "false", note: "drills speak plain HTTP" };
  if (example === "0.0.0.0") return { name, value: "127.0.0.1", note: "keeps drills off the network" };
  if (isLocal || name === "PORT" || roleOf(variable) || (scheme && !CALLERS_URL.test(name))) return undefined;
  // To a service that has an optional login by OAuth, a client's secret without its id is a mistake.
  const isHalfLogin = name.endsWith("_CLIENT_SECRET") && !example;
  if (SIGNING_KEY.test(name) && !isHalfLogin) return { name, value: MADE_UP_KEY, note: "made up" };
  // An address in an example may be that of a real server, and `${NAME}` is for the example's own loader.
  if (!example || example.includes("${") || /HOST|ADDR$|SERVER|ENDPOINT|BROKERS/.test(name)) return undefined;
  if (name.includes("ADDR") && !example.includes("@")) return undefined;
  return { name, value: escapeTemplate(example), note: "the example's value" };
}

export function settingsFor(variables: KnownVariable[]): Setting[] {
  return variables.filter(({ inCode }) => inCode).flatMap((variable) => settingFor(variable, variables) ?? []);
}
