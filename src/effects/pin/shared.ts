import { equalJson, isObject, type Json, type JsonObject, member } from "../../util/json.js";

/** The members that all the objects have alike, at any depth. */
export function sharedPart([first = {}, ...rest]: JsonObject[]): JsonObject {
  const entries = Object.entries(first).flatMap(([key, value]): [string, Json][] => {
    const others = rest.map((other) => member(other, key));
    if (others.every((other) => equalJson(value, other))) return [[key, value]];
    const inner = isObject(value) && others.every(isObject) ? sharedPart([value, ...others]) : {};
    return Object.keys(inner).length > 0 ? [[key, inner]] : [];
  });
  return Object.fromEntries(entries);
}
