/** The variables by which a service knows its own address, as for the links in its mail. */
import { isLocalhost } from "../../util/host.js";
import type { KnownVariable } from "./variables.js";

const OWN = "(?:APP|SITE|SERVER|PUBLIC|BACKEND|SELF|ROOT|EXTERNAL|NEXTAUTH|BETTER_AUTH|NEXT_PUBLIC_(?:APP|SITE))";
const NAMED = new RegExp(`^(${OWN}_)*(BASE_)?UR[LI]$`);
const NAMED_IF_URL = new RegExp(`^${OWN}_(ROOT|DOMAIN|HOST|ORIGIN)$`);

function exampleUrl({ example = "" }: KnownVariable): URL | undefined {
  return /^http/.test(example) && URL.canParse(example) ? new URL(example) : undefined;
}

/** By its name, or because its example leads to the port that the example gives the service. */
export function isOwnUrl(variable: KnownVariable, all: KnownVariable[]): boolean {
  const { name, scheme } = variable;
  if (scheme && !/^https?$/.test(scheme)) return false;
  const url = exampleUrl(variable);
  const port = all.find((other) => other.name === "PORT")?.example;
  if (url && port && url.port === port && isLocalhost(url.hostname)) return true;
  return NAMED.test(name) || (!!scheme && NAMED_IF_URL.test(name));
}

/** With the example's path. */
export function ownUrl(variable: KnownVariable): string {
  const path = variable.example?.endsWith("/")
    ? exampleUrl(variable)?.pathname
    : exampleUrl(variable)?.pathname.replace(/^\/$/, "");
  return `http://127.0.0.1:\${{ port }}${path ?? ""}`;
}
