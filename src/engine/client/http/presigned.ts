import { asText, parseTemplate, type Scope } from "../../../core/template.js";
import type { DependencyConfig } from "../../../model/config.js";
import type { RequestSpec } from "../../../model/drill.js";
import type { Values } from "../../../world/names.js";
import { isSameService } from "./build.js";

/** The `s3` dependency whose proxy the request's address leads to, as a presigned URL that the service handed out does. */
export function bucketAddressed(
  { path }: RequestSpec,
  dependencies: DependencyConfig[],
  values: Values,
  scope: Scope,
): { name: string; origin: URL } | undefined {
  const [first = ""] = parseTemplate(path);
  const text = typeof first === "string" ? "" : asText(scope(first.name));
  if (!URL.canParse(text)) return undefined;
  const address = new URL(text);
  const found = dependencies.find(({ name, type }) => {
    const own = values[`${name}.url`];
    return type === "s3" && typeof own === "string" && isSameService(address, new URL(own));
  });
  // The signature covers the host as it is spelled.
  return found && { name: found.name, origin: new URL(address.origin) };
}
