/** What an operation takes, and the headers of its responses. In 2.0 the request's body is a parameter too. */
import { mediaOf, mediaUnder } from "./content.js";
import type { Media } from "./media.js";
import type { Operation } from "./operation.js";
import { type Style, styleOf } from "./parameters/style.js";
import type { Part } from "./part.js";

/** OpenAPI 3 describes these headers elsewhere, and says to ignore them as parameters. */
const IMPLIED_HEADERS = ["accept", "content-type", "authorization"];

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

export function requestBodyOf(operation: Operation): RequestBody | undefined {
  const part = declared(operation).find(({ place }) => place === "body")?.part ?? operation.part.get("requestBody");
  if (!part.exists) return undefined;
  const body = part.resolved();
  return { required: body.read("required") === true, media: mediaOf(operation, body, "consumes"), part };
}
