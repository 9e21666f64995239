/** Which of a document's media types a message falls under. */
import { MIMEType } from "node:util";
import { type HeaderList, headerValues } from "../util/http.js";
import type { Part } from "./part.js";

export const FORM = "application/x-www-form-urlencoded";

export interface MediaType {
  /** In lower case and without parameters. In a document it may be a range, such as `text/*`. */
  type: string;
  parameters: Map<string, string>;
  /** With its parameters, in one spelling: `application/json; version=2`. */
  name: string;
}

export interface Media extends MediaType {
  schema: Part;
  part: Part;
}

function parametersOf(text: string): [string, string][] {
  // Only the parameters are wanted, and the parser throws on a type that is malformed.
  const { params } = new MIMEType(text.replace(/^[^;]*/, "any/any"));
  return [...params]
    .filter(([name]) => name !== "boundary")
    .map(([name, value]) => [name, name === "charset" ? value.toLowerCase().replace(/^utf8$/, "utf-8") : value]);
}

export function mediaType(text: string): MediaType {
  const type = (text.split(";")[0] ?? "").trim().toLowerCase();
  const parameters = text.includes(";") ? parametersOf(text) : [];
  const spelled = parameters.map(
    ([name, value]) => `${name}=${/^[\w.+-]+$/.test(value) ? value : JSON.stringify(value)}`,
  );
  return { type, parameters: new Map(parameters), name: [type, ...spelled.sort()].join("; ") };
}

/** That of a message. Its `type` is empty if it has none. */
export function contentTypeOf({ headers }: { headers: HeaderList }): MediaType {
  return mediaType(headerValues(headers, "content-type")[0] ?? "");
}

/** The parameters that the document has and the message lacks. A `charset` can go without saying. */
export function lackedParameters(documented: MediaType, sent: MediaType): string[] {
  return [...documented.parameters.keys()].filter((name) => name !== "charset" && !sent.parameters.has(name));
}

/**
 * The lower, the closer; nothing if the message does not fall under the documented type. The exact type is closest,
 * then `application/*+json`, then the type with any subtype, and then any type. Among equals, it is the one with the
 * most parameters in common. A documented type with a parameter that the message lacks comes after all the others.
 */
function distance(documented: MediaType, sent: MediaType): number | undefined {
  const [top] = sent.type.split("/");
  const suffix = /\+[^+]+$/.exec(sent.type)?.[0] ?? "";
  const vagueness = [sent.type, `${top}/*${suffix}`, `${top}/*`, "*/*"].indexOf(documented.type);
  const shared = [...documented.parameters].filter(([name]) => sent.parameters.has(name));
  if (vagueness < 0 || shared.some(([name, value]) => sent.parameters.get(name) !== value)) return undefined;
  const weight = shared.reduce((sum, [name]) => sum + (name === "charset" ? 1 : 2), 0);
  return (lackedParameters(documented, sent).length > 0 ? 1000 : 0) + 100 * vagueness - weight;
}

/** The closest of the documented types. There are several if the message lacks the parameter that tells them apart. */
export function mediaFor(media: Media[], sent: MediaType): Media[] {
  const distances = media.map((one) => distance(one, sent));
  const least = Math.min(...distances.filter((one) => one !== undefined));
  return media.filter((_, index) => distances[index] === least);
}

/** The message's type, with its parameters only where they are what is wrong with it. */
export function describeSent(sent: MediaType, media: Media[]): string {
  return mediaFor(media, mediaType(sent.type)).length > 0 ? sent.name : sent.type;
}

export function listMedia(media: Media[]): string {
  return media.map(({ name }) => name).join(" or ");
}

export function isJsonType(type: string): boolean {
  return /[/+]json$/.test(type);
}
