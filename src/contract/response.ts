import type { Body, Response } from "../util/http.js";
import { withDoubles } from "../util/json.js";
import { bodyBreaches, checkByClosest, checkOtherBody } from "./body.js";
import type { Breach } from "./breach.js";
import { contentOf } from "./content.js";
import { headersOf } from "./fields.js";
import { contentTypeOf, describeSent, isJsonType, listMedia, type Media, mediaFor } from "./media.js";
import { misplacedSchema } from "./misplaced.js";
import { type Operation, responseFor, responsesOf } from "./operation.js";
import { checkHeader } from "./parameters/check.js";
import { kindsOf } from "./parameters/kinds.js";
import type { Part } from "./part.js";
import { validate } from "./schema/validate.js";

/** Holds a response against its operation: its status, and then what is documented for that. */
export function checkAnswer(operation: Operation, method: string, response: Response): Breach[] {
  const lead = `${operation.name} answered ${response.status}`;
  const documented = responseFor(operation, response.status);
  if (documented) {
    const breaches = checkResponse(operation, documented, method, response);
    return breaches.map((breach) => ({ ...breach, text: `${lead}: ${breach.text}` }));
  }
  const listed = responsesOf(operation).map(({ key }) => key);
  // From 3.1 on, an operation may leave its responses unsaid.
  if (listed.length === 0) return [];
  const text = `${lead}, but the document lists only ${listed.join(", ")}`;
  const next = `Add ${response.status} to the operation's responses, or answer with a status that is there.`;
  return [{ text, at: operation.part.get("responses"), next }];
}

function checkResponse(operation: Operation, documented: Part, method: string, response: Response): Breach[] {
  const headers = headersOf(documented).flatMap((field) => checkHeader(field, response.headers, "response"));
  const bodiless = method === "HEAD" || response.status === 204 || response.status === 304;
  return bodiless ? headers : [...headers, ...checkBody(operation, documented, response)];
}

function checkBody(operation: Operation, documented: Part, response: Response): Breach[] {
  const { body } = response;
  const content = contentOf(operation, documented);
  const [first] = content;
  if (!first) return misplacedSchema(documented.resolved(), "message");
  const sent = contentTypeOf(response);
  const closest = mediaFor(content, sent);
  if (closest.length > 0) return checkByClosest(closest, sent, (media) => checkContent(media, sent.type, body));
  const lacking = body.bytes.length ? "content type" : "body";
  const got = sent.type ? `the content type is ${describeSent(sent, content)}` : `it has no ${lacking}`;
  return [{ text: `${got}, but the document promises ${listMedia(content)}`, at: first.part }];
}

function checkContent(media: Media, type: string, body: Body): Breach[] {
  // A download may be a file of JSON.
  if (media.type.includes("*") && media.schema.resolved().read("format") === "binary") return [];
  const kinds = kindsOf(media.schema);
  // Under a range, a schema of an object or an array still promises JSON.
  const structured = media.type.includes("*") && kinds.size > 0 && !kinds.has("scalar");
  const wantsJson = isJsonType(type) || (structured && !type.endsWith("xml"));
  if (!wantsJson) return checkOtherBody(media, type, body.text, "response");
  if (body.json === undefined || body.defect) {
    const text = body.bytes.length === 0 ? "the body is empty" : `the body is not sound JSON`;
    return [{ text: body.defect ? `${text} (${body.defect})` : text, at: media.part }];
  }
  return bodyBreaches(validate(media.schema, withDoubles(body.json), "response"));
}
