import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import type { Part } from "../part.js";
import { type Dialect, dialectAt, OPENAPI_3_0, OPENAPI_3_1 } from "../schema/dialects.js";

/** What a part takes over from the schemas around it. */
export interface Scope {
  /** The nearest schema with an `$id`, or else the root of the file. `#` stands for it. */
  resource: Part;
  /** Of the resource: a URI, or the path of a file. */
  address: string;
  /** The last published dialect that was named. */
  dialect: Dialect;
  /** The `$schema` or `jsonSchemaDialect` in force, if it names no published dialect. */
  custom?: Part;
}

export function isAbsolute(address: string): boolean {
  return /^([a-z][a-z\d+.-]*:|\/\/)/i.test(address);
}

/** Where an address without a fragment leads from `base`. */
export function joinAddress(base: string, address: string): string {
  if (!isAbsolute(address) && !isAbsolute(base)) {
    return posix.join(address.startsWith("/") ? "" : base.replace(/[^/]*$/, ""), percentDecode(address));
  }
  const against = isAbsolute(base) ? base : undefined;
  return URL.canParse(address, against) ? new URL(address, against).href : address;
}

/** The `$id` as it is written, where the dialect heeds it. */
export function idOf(part: Part, { ids, refStandsAlone }: Dialect): string | undefined {
  if (refStandsAlone && typeof part.read("$ref") === "string") return undefined;
  return ids.map((key) => part.read(key)).find((id) => typeof id === "string");
}

function inDialect(scope: Scope, named: Part): Scope {
  // That address stands for "the latest", whichever that is.
  if (named.text === undefined || /json-schema\.org\/schema#?$/.test(named.text)) return scope;
  const dialect = dialectAt(named.text);
  return dialect ? { ...scope, dialect, custom: undefined } : { ...scope, custom: named };
}

function scopeOfFile(root: Part): Scope {
  const { version, root: main } = root.document;
  const scope = { resource: root, address: root.source.file, dialect: version === "3.1" ? OPENAPI_3_1 : OPENAPI_3_0 };
  return inDialect(scope, main.get("jsonSchemaDialect"));
}

export function scopeOf(part: Part): Scope {
  const outer = part.parent?.scope ?? scopeOfFile(part);
  if (typeof part.value !== "object") return outer;
  // At the top of an OpenAPI document, `$schema` is a hint for editors, and `$self` does the work of `$id`.
  const isDocument = !part.parent && (part.read("openapi") ?? part.read("swagger")) !== undefined;
  const scope = isDocument || !part.read("$schema") ? outer : inDialect(outer, part.get("$schema"));
  const address = (isDocument ? part.get("$self").text : idOf(part, scope.dialect))?.split("#")[0];
  return address ? { ...scope, resource: part, address: joinAddress(scope.address, address) } : scope;
}
