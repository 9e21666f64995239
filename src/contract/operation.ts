/** Operations in one form, whichever version of OpenAPI wrote them. Each piece is read only when it is asked for. */
import { isObject } from "../util/json.js";
import { type Media, mediaType } from "./media.js";
import { type Style, styleOf } from "./parameters/style.js";
import type { Part } from "./part.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

/** OpenAPI 3 describes these headers elsewhere, and says to ignore them as parameters. */
const IMPLIED_HEADERS = ["accept", "content-type", "authorization"];

export interface Operation {
  /** `GET /orders/{id}`. */
  name: string;
  method: string;
  /** As written. Documents add `?a=b` or `#name` to a path in order to give it a second operation. */
  template: string;
  /** The paths of its servers, as templates with no slash at the end. */
  prefixes: string[];
  part: Part;
  pathItem: Part;
}

/** A parameter of a request or a header of a response. */
export interface Field {
  name: string;
  /** `path`, `query`, `header`, `cookie`, in 2.0 `formData`, or in 3.2 `querystring`. */
  place: string;
  required: boolean;
  schema: Part;
  style: Style;
  /** Set where a media type says how it is written, in place of a style. */
  content?: Media;
  part: Part;
}

export interface RequestBody {
  required: boolean;
  media: Media[];
  part: Part;
}

export function listOperations(root: Part): Operation[] {
  const paths = mapping(root.get("paths"), "paths");
  if (!paths.exists && root.document.version !== "3.1") throw root.error("The document has no `paths`.");
  return withoutExtensions(paths).flatMap((entry) => {
    const template = entry.key;
    if (!template.startsWith("/")) throw entry.error(`The path "${template}" must start with a slash.`);
    const pathItem = mapping(entry, template);
    return METHODS.filter((method) => pathItem.get(method).exists).map((key) => {
      const method = key.toUpperCase();
      const name = `${method} ${template}`;
      const part = mapping(pathItem.get(key), name);
      for (const response of withoutExtensions(mapping(part.get("responses"), `The responses of ${name}`))) {
        if (/^([1-5](\d\d|xx)|default)$/i.test(response.key)) continue;
        throw response.error(`"${response.key}" is not a status.`, "Use a code, a range such as 4XX, or default.");
      }
      return { name, method, template, prefixes: prefixesOf(root, [part, pathItem, root]), part, pathItem };
    });
  });
}

function mapping(part: Part, name: string): Part {
  const resolved = part.resolved();
  if (resolved.exists && !isObject(resolved.value)) throw part.error(`${name} must be a mapping.`);
  return resolved;
}

function withoutExtensions(part: Part): Part[] {
  return part.children().filter(({ key }) => !key.startsWith("x-"));
}

function prefixesOf(root: Part, nearestFirst: Part[]): string[] {
  const servers = nearestFirst.map((part) => part.get("servers").children()).find((list) => list.length > 0);
  const urls = servers?.flatMap(urlsOf) ?? [root.get("basePath").text ?? ""];
  return [...new Set(urls.map((url) => url.replace(/^([^/]*\/\/)?[^/]*/, "").replace(/\/+$/, "")))];
}

/** A server's address, once for each value that its variables can take. */
function urlsOf(server: Part): string[] {
  let urls = [server.get("url").text ?? ""];
  for (const variable of server.get("variables").children()) {
    const values = [String(variable.read("default") ?? ""), ...variable.get("enum").texts()];
    urls = [...new Set(urls.flatMap((url) => values.map((value) => url.replaceAll(`{${variable.key}}`, value))))];
  }
  return urls;
}

/** Each part's key is the status as the document spells it. */
export function responsesOf({ part }: Operation): Part[] {
  return withoutExtensions(part.get("responses").resolved());
}

/** The exact status comes before its range, and the range before `default`. */
export function responseFor(operation: Operation, status: number): Part | undefined {
  const responses = responsesOf(operation);
  return [String(status), `${Math.floor(status / 100)}xx`, "default"]
    .map((wanted) => responses.find(({ key }) => key.toLowerCase() === wanted))
    .find((response) => response !== undefined);
}

const PLACES: Record<string, string> = {
  path: "path parameter",
  query: "query parameter",
  formData: "form field",
  querystring: "query",
};

export function describeField({ place, name }: Field): string {
  return `the ${PLACES[place] ?? place} ${name}`;
}

function toField(part: Part, name: string, place: string): Field {
  const [content] = mediaUnder(part);
  const schema = content?.schema ?? part.get("schema");
  return {
    name: place === "header" ? name.toLowerCase() : name,
    place,
    required: part.read("required") === true,
    // In 2.0, a parameter or a header is its own schema.
    schema: schema.exists || part.document.version !== "2.0" ? schema : part,
    style: styleOf(part, place),
    content,
    part,
  };
}

/** An operation's parameter replaces the path's of the same name and place. */
function declared({ pathItem, part }: Operation): Field[] {
  const fields = [...pathItem.get("parameters").children(), ...part.get("parameters").children()]
    .map((parameter) => parameter.resolved())
    .map((parameter) => toField(parameter, String(parameter.read("name")), String(parameter.read("in"))));
  return [...new Map(fields.map((field) => [`${field.place} ${field.name}`, field])).values()];
}

const isImplied = ({ place, name }: Field): boolean => place === "header" && IMPLIED_HEADERS.includes(name);

export function parametersOf(operation: Operation): Field[] {
  return declared(operation).filter((field) => field.place !== "body" && !isImplied(field));
}

export function impliedHeadersOf(operation: Operation): Field[] {
  return declared(operation).filter(isImplied);
}

export function headersOf(response: Part): Field[] {
  const headers = response.resolved().get("headers").children();
  return headers
    .map((header) => toField(header.resolved(), header.key, "header"))
    .filter(({ name }) => name !== "content-type");
}

export function contentOf(operation: Operation, response: Part): Media[] {
  return mediaOf(operation, response.resolved(), "produces");
}

export function requestBodyOf(operation: Operation): RequestBody | undefined {
  const part = declared(operation).find(({ place }) => place === "body")?.part ?? operation.part.get("requestBody");
  if (!part.exists) return undefined;
  const body = part.resolved();
  return { required: body.read("required") === true, media: mediaOf(operation, body, "consumes"), part };
}

function mediaUnder(holder: Part): Media[] {
  const content = holder.get("content").children();
  return content.map((entry) => ({
    ...mediaType(entry.key),
    schema: entry.resolved().get("schema"),
    part: entry.resolved(),
  }));
}

/** The media types that a 2.0 operation lists. */
export function listedTypes({ part }: Operation, list: "produces" | "consumes"): string[] {
  return (part.get(list).exists ? part : part.document.root).get(list).texts();
}

function mediaOf(operation: Operation, holder: Part, list: "produces" | "consumes"): Media[] {
  if (holder.document.version !== "2.0") return mediaUnder(holder);
  const schema = holder.get("schema");
  if (!schema.exists) return [];
  const types = listedTypes(operation, list);
  return (types.length > 0 ? types : ["*/*"]).map((type) => ({ ...mediaType(type), schema, part: schema }));
}
