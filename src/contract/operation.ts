/** Operations and their responses in one form, whichever version of OpenAPI wrote them. */
import { isObject } from "../util/json.js";
import type { Part } from "./part.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "trace", "query"];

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
