import { type HeaderList, headerValues } from "../model/exchange.js";
import type { Difference } from "../model/observation.js";
import type { Scope } from "../model/template.js";
import { matchesText } from "./text-pattern.js";

const ACTED_ON = [
  "content-type",
  "location",
  "set-cookie",
  "cache-control",
  "retry-after",
  "www-authenticate",
  "allow",
];

/** Whether callers act on the header, so that `record` pins it. */
export function isPinnedHeader(name: string): boolean {
  return ACTED_ON.includes(name) || name.startsWith("access-control-");
}

export interface Cookie {
  name: string;
  value: string;
  /** As sent: `Path=/`, `HttpOnly`. */
  attributes: string[];
}

export function splitCookie(header: string): Cookie {
  const [pair = "", ...attributes] = header.split(";").map((piece) => piece.trim());
  const [name = "", ...value] = pair.split("=");
  return { name, value: value.join("="), attributes: attributes.filter(Boolean) };
}

/** Lower-cases what is case-insensitive in an attribute: its name, and the value of `SameSite`. */
function foldAttribute(attribute: string): string {
  return attribute.replace(/^samesite=.*|^[^=]*/i, (name) => name.toLowerCase());
}

function matchesCookie(pattern: string, header: string, scope: Scope, whole: boolean): boolean {
  const [wanted, got] = [splitCookie(pattern), splitCookie(header)];
  const present = (attribute: string): boolean =>
    got.attributes.some((other) => matchesText(foldAttribute(attribute), foldAttribute(other), scope));
  return (
    matchesText(`${wanted.name}=${wanted.value}`, `${got.name}=${got.value}`, scope) &&
    wanted.attributes.every(present) &&
    (!whole || wanted.attributes.length === got.attributes.length)
  );
}

/** A pattern with no parameters asks for the media type alone. */
function matchesContentType(pattern: string, header: string, scope: Scope): boolean {
  const fold = (text: string): string => text.toLowerCase().replace(/\s*;\s*/g, ";");
  if (matchesText(pattern, header, scope)) return true;
  return fold(pattern) === (pattern.includes(";") ? fold(header) : fold(header).split(";")[0]);
}

/** With `wholeCookies`, a cookie must also have no attribute beyond those in its pattern. */
export function compareHeaders(
  patterns: Record<string, string | string[]>,
  headers: HeaderList,
  { scope, wholeCookies }: { scope: Scope; wholeCookies: boolean },
): Difference[] {
  return Object.entries(patterns).flatMap(([name, pinned]) => {
    const values = headerValues(headers, name);
    const fits = (pattern: string): boolean => {
      if (name === "set-cookie") return values.some((value) => matchesCookie(pattern, value, scope, wholeCookies));
      const matches = name === "content-type" ? matchesContentType : matchesText;
      return values.length > 0 && matches(pattern, values.join(", "), scope);
    };
    const got = values.length > 0 ? values.join(name === "set-cookie" ? " | " : ", ") : undefined;
    return [pinned]
      .flat()
      .filter((pattern) => !fits(pattern))
      .map((wanted) => ({ where: `header ${name}`, wanted, got }));
  });
}
