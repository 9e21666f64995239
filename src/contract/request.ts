import { isUtf8 } from "node:buffer";
import { unescape as percentDecode } from "node:querystring";
import { headerValues, type Request } from "../util/http.js";
import { bodyBreaches, checkByClosest, checkOtherBody } from "./body.js";
import { type Breach, toBreaches } from "./breach.js";
import { listedTypes } from "./content.js";
import { describeField, type Field, parametersOf, requestBodyOf } from "./fields.js";
import { contentTypeOf, describeSent, FORM, isJsonType, listMedia, type Media, mediaFor, mediaType } from "./media.js";
import { misplacedSchema } from "./misplaced.js";
import type { Operation } from "./operation.js";
import { checkField, checkHeader, isSpread, wantedFor } from "./parameters/check.js";
import { checkForm } from "./parameters/form.js";
import { readJson } from "./parameters/interpret.js";
import { propertyNamesOf } from "./parameters/kinds.js";
import { type Decode, formDecode, isBelow, type Pair, pairsOf } from "./parameters/pairs.js";
import { readPairs, readText } from "./parameters/read.js";
import type { Route } from "./router.js";
import { validate } from "./schema/validate.js";
import { apiKeysOf } from "./security.js";

export function checkRequest(route: Route, request: Request): Breach[] {
  const fields = parametersOf(route.operation);
  const breaches = fields.flatMap((field) => checkParameter(field, fields, route, request));
  return [...new Map(breaches.map((breach) => [breach.text, breach])).values(), ...checkBody(route, request)];
}

function checkParameter(field: Field, all: Field[], route: Route, request: Request): Breach[] {
  const among = (text: string, separator: string | RegExp, decode: Decode): Breach[] => {
    const pairs = unclaimed(pairsOf(text, separator, decode), field, all);
    return checkField(field, readPairs(pairs, wantedFor(field, decode)), "request");
  };
  const query = request.path.replace(/^[^?]*\??/, "");
  const asItIs: Decode = (text) => text;
  switch (field.place) {
    case "path": {
      const text = route.values.get(field.name);
      const wanted = wantedFor(field, (piece) => percentDecode(piece));
      return text === undefined ? [] : checkField(field, readText(text, wanted), "request");
    }
    case "query":
      return among(query, "&", formDecode);
    case "querystring":
      if (field.content?.type !== FORM || !query)
        return checkField(field, query ? [[percentDecode(query)]] : [], "request");
      return toBreaches(checkForm(query, field.content), (path) => describeField(field) + path.slice(1));
    case "header":
      return checkHeader(field, request.headers, "request");
    case "cookie": {
      const cookies = headerValues(request.headers, "cookie").join("; ");
      return among(cookies, /;\s*/, field.style.name === "cookie" ? asItIs : (text) => percentDecode(text));
    }
    default:
      return checkFormType(route.operation, request) ?? among(request.body?.toString() ?? "", "&", formDecode);
  }
}

/** What is to be said of 2.0's form fields where the body is no URL-encoded form. */
function checkFormType(operation: Operation, request: Request): Breach[] | undefined {
  const { type } = contentTypeOf(request);
  if (type === FORM || !request.body?.length) return undefined;
  const at = operation.part;
  const isMultipart = type.startsWith("multipart/");
  const listed = listedTypes(operation, "consumes");
  if (!isMultipart && !listed.some((one) => [type, "*/*"].includes(mediaType(one).type))) {
    return [{ text: `the content type is ${type || "missing"}, but must be that of a form`, at }];
  }
  const text = `the fields of the ${isMultipart ? "multipart" : type} body are not checked`;
  return [{ text, at, warning: true, unchecked: true }];
}

/** The pairs that belong to no other parameter and to no API key. */
function unclaimed(pairs: Pair[], field: Field, all: Field[]): Pair[] {
  const others = all.filter((one) => one !== field && one.place === field.place);
  const spread = others.filter(isSpread);
  const names = [
    ...others.map(({ name }) => name),
    ...apiKeysOf(field.part),
    ...spread.flatMap(({ schema }) => propertyNamesOf(schema)),
  ];
  const own = [field.name, ...propertyNamesOf(field.schema)];
  const isTaken = (pair: Pair): boolean =>
    names.includes(pair.name) || (!isBelow(pair, field.name) && names.some((name) => isBelow(pair, name)));
  return pairs.filter((pair) => own.includes(pair.name) || !isTaken(pair));
}

function checkBody({ operation }: Route, request: Request): Breach[] {
  const body = requestBodyOf(operation);
  const { body: bytes } = request;
  if (!body) return [];
  if (body.media.length === 0) return misplacedSchema(body.part.resolved(), "message");
  if (!bytes?.length) return body.required ? [{ text: "the body is missing, but it is required", at: body.part }] : [];
  const sent = contentTypeOf(request);
  const closest = mediaFor(body.media, sent);
  if (closest.length > 0) return checkByClosest(closest, sent, (media) => checkContent(media, sent.type, bytes));
  const got = describeSent(sent, body.media) || "missing";
  return [{ text: `the content type is ${got}, but must be ${listMedia(body.media)}`, at: body.part }];
}

function checkContent(media: Media, type: string, bytes: Buffer): Breach[] {
  if (type === FORM) return bodyBreaches(checkForm(bytes.toString(), media));
  if (!isJsonType(type)) return checkOtherBody(media, type, isUtf8(bytes) ? bytes.toString() : undefined, "request");
  const data = readJson(bytes.toString());
  if (data === undefined) return [{ text: "the body is not JSON", at: media.part }];
  return bodyBreaches(validate(media.schema, data, "request"));
}
