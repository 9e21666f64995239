import type { z } from "zod";
import { valueAt } from "../match/select.js";
import { isObject, type JsonPath } from "../util/json.js";
import { suggest } from "../util/text.js";
import { hideProtoKeys, realKey, restoreProtoKeys } from "./proto-keys.js";
import type { YamlSource } from "./yaml-source.js";

type Issue = z.core.$ZodIssue;

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  object: "a mapping of keys to values",
  record: "a mapping of keys to values",
};

/** The file's value if it fits the schema; otherwise the first problem, at its line. */
export function validate<Schema extends z.ZodType>(schema: Schema, source: YamlSource): z.output<Schema> {
  if (source.value === null) throw source.error([], "The file is empty.");
  const result = schema.safeParse(hideProtoKeys(source.value), { jitless: true });
  if (result.success) return restoreProtoKeys(result.data);

  // A mistyped key also makes the right one seem missing, and the typo is the more useful of the two.
  const issues = result.error.issues.flatMap(narrow);
  const issue =
    issues.find(({ path }) => path[0] === "version") ??
    issues.find(({ code }) => code === "unrecognized_keys") ??
    issues[0];
  throw issue ? explain(issue, source) : source.error([], result.error.message);
}

/** Of a union's alternatives, keeps the one that the value was evidently meant for. */
function narrow(issue: Issue): Issue[] {
  if (issue.code !== "invalid_union") return [issue];
  const meant = issue.errors.find((errors) =>
    errors.some(({ code, path }) => path.length > 0 || code !== "invalid_type"),
  );
  return meant?.flatMap((inner) => narrow({ ...inner, path: [...issue.path, ...inner.path] })) ?? [issue];
}

function quotedKey(path: JsonPath): string {
  return `"${path.findLast((step) => typeof step === "string") ?? "the file"}"`;
}

/** How a message names the value at `path`. */
function subjectAt(path: JsonPath): string {
  if (path.length === 0) return "The file";
  return typeof path.at(-1) === "number" ? `Each item of ${quotedKey(path)}` : quotedKey(path);
}

function explain(issue: Issue, source: YamlSource): Error {
  const path = issue.path.map((step) => (typeof step === "number" ? step : realKey(String(step))));
  const subject = subjectAt(path);
  const value = valueAt(source.value, path);

  if (issue.code === "unrecognized_keys") {
    const [unknown = ""] = issue.keys.map(realKey);
    return source.error([...path, unknown], `Unknown key "${unknown}". ${suggest(unknown, issue.message.split(" "))}`);
  }
  if (value === undefined) return source.error(path, `${subject} is missing.`);
  switch (issue.code) {
    case "invalid_type": {
      if (issue.message.startsWith("must ")) return source.error(path, `${subject} ${issue.message}.`);
      const hint =
        issue.expected === "string" && isObject(value) ? 'Put quotes round text that holds ": " or braces.' : undefined;
      return source.error(path, `${subject} must be ${KINDS[issue.expected] ?? issue.expected}.`, hint);
    }
    case "invalid_value":
      if (typeof value === "object")
        return source.error(path, `${subject} must be one of: ${issue.values.join(", ")}.`);
      return source.error(path, `${subject} cannot be "${value}". ${suggest(String(value), issue.values.map(String))}`);
    case "invalid_key":
      return source.error(path, `The name ${quotedKey(path)} ${issue.issues[0]?.message}.`);
    default:
      return source.error(path, `${subject} ${issue.message}.`);
  }
}
