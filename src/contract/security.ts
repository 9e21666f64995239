import { isObject } from "../util/json.js";
import type { Operation } from "./operation.js";
import type { Part } from "./part.js";

export interface Credential {
  place: string;
  name: string;
  /** What goes before the credential in its header. */
  scheme?: string;
}

/** The credentials that an operation asks for. */
export function securityOf({ part }: Operation): Credential[] {
  const { root } = part.document;
  const ways = (part.get("security").exists ? part : root).get("security").children();
  if (ways.some(({ value }) => isObject(value) && Object.keys(value).length === 0)) return [];
  const schemes = root.get("components").get("securitySchemes");
  return (ways[0]?.children() ?? []).flatMap(({ key }) => {
    const scheme = (schemes.exists ? schemes.resolved() : root.get("securityDefinitions")).get(key).resolved();
    if (scheme.read("type") === "apiKey")
      return { place: String(scheme.read("in")), name: String(scheme.read("name")) };
    if (scheme.read("type") === "mutualTLS") return [];
    const isBasic = /^basic$/i.test(String(scheme.read("scheme") ?? scheme.read("type")));
    const other = scheme.read("type") === "http" ? scheme.get("scheme").text?.replace(/^bearer$/i, "") : undefined;
    return { place: "header", name: "authorization", scheme: isBasic ? "Basic" : other || "Bearer" };
  });
}

/** The names under which API keys are sent. */
export function apiKeysOf({ document: { root } }: Part): string[] {
  const schemes = root.get("components").resolved().get("securitySchemes").resolved().children();
  return schemes.flatMap((scheme) => scheme.resolved().get("name").text ?? []);
}
