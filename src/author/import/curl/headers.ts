/** The headers that curl sends for its options. */
import { UsageError } from "../../../core/errors.js";
import { type HeaderList, headerValues } from "../../../util/http.js";
import { asHeaderBytes } from "../../call.js";
import { isCredential, variableFor } from "../../draft/credentials.js";
import { hasMark, markFor, soleUnknown } from "../../marks.js";
import type { ReadNamed } from "./data.js";
import { has, lastOf, type Options } from "./flags.js";

export interface Headers {
  sent: HeaderList;
  /** The names that `-H 'Name:'` keeps from being sent. */
  removed: string[];
}

function basic(login: string): string {
  // A drill cannot encode what it learns only when it runs.
  if (hasMark(login)) return `Basic ${markFor({ name: "BASIC_AUTH", maker: "base64 of user:password" })}`;
  return `Basic ${Buffer.from(login.includes(":") ? login : `${login}:`).toString("base64")}`;
}

/** A credential that a program prints, as in `Bearer $(gcloud auth print-access-token)`, can be given in a variable. */
function withVariables(header: string, value: string): string {
  const [, scheme = "", rest = value] = /^(\w+ +)(.*)$/.exec(value) ?? [];
  const unknown = soleUnknown(rest);
  if (!unknown || unknown.name || !isCredential(header)) return value;
  return scheme + markFor({ name: variableFor(header, scheme), maker: unknown.maker });
}

function writtenHeaders(options: Options, read: ReadNamed): Headers {
  const headers: Headers = { sent: [], removed: [] };
  const lines = headerValues(options, "header").flatMap((value) =>
    value.startsWith("@") ? read(value.slice(1)).toString().split(/\r?\n/) : value,
  );
  for (const line of lines.filter(Boolean)) {
    const [, name, mark, value = ""] = /^(:?[\w!#$%&'*+.^`|~-]+)\s*([:;])\s*(.*?)\s*$/s.exec(line) ?? [];
    if (!name && hasMark(line)) headers.sent.push([line, ""]);
    else if (!name || /[\r\n]/.test(value)) {
      throw new UsageError('A header in the curl command is not of the form "Name: value".');
    }
    // `Name:` removes a header, and `Name;` sends an empty one.
    else if (value === "" && mark === ":") headers.removed.push(name.toLowerCase());
    else headers.sent.push([name.toLowerCase(), withVariables(name, value)]);
  }
  return headers;
}

/** A header that is written out replaces the one that an option makes. `type` is the body's, unless one is given. */
export function headersOf(options: Options, read: ReadNamed, address: { login?: string }, type?: string): Headers {
  const { sent, removed } = writtenHeaders(options, read);
  const last = (name: string, write: (value: string) => string = String): string | undefined => {
    const value = lastOf(options, name);
    return value && write(value);
  };
  const login = lastOf(options, "user") ?? address.login;
  const json = has(options, "json") ? "application/json" : undefined;
  const made = {
    authorization: last("oauth2-bearer", (token) => `Bearer ${token}`) ?? (login && basic(login)),
    range: last("range", (range) => `bytes=${range.replace(/^\d+$/, "$&-")}`),
    "user-agent": last("user-agent"),
    referer: last("referer", (referer) => referer.replace(/;auto$/, "")),
    // Without an equals sign it names a cookie jar.
    cookie: headerValues(options, "cookie")
      .filter((cookie) => cookie.includes("=") || hasMark(cookie))
      .join("; "),
    accept: json,
    "accept-encoding": has(options, "compressed") ? "deflate, gzip, br" : undefined,
    "content-type": json ?? type,
  };
  const written = new Set([...sent.map(([name]) => name), ...removed]);
  const rest = Object.entries(made).flatMap(
    ([name, value]): HeaderList => (value && !written.has(name) ? [[name, value]] : []),
  );
  return { sent: [...sent, ...rest].map(([name, value]) => [name, asHeaderBytes(value)]), removed };
}
