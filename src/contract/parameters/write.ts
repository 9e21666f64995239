/** Writes a value in its style. */

import { toUSVString } from "node:util";
import { asText } from "../../core/template.js";
import { isObject, type Json } from "../../util/json.js";
import { delimiterOf, type Style } from "./style.js";

export interface Written {
  name: string;
  place: string;
  style: Style;
  value: Json;
}

function membersOf(value: Json): Json[] {
  return Array.isArray(value) ? value : isObject(value) ? Object.values(value) : [];
}

/** Whether OpenAPI says how to write the value. It has no way for one list or object inside another. */
export function isCovered(value: Json, { name }: Style): boolean {
  if (name === "deepObject" && Array.isArray(value)) return false;
  return !membersOf(value).some((member) => Array.isArray(member) || isObject(member));
}

function encoderFor({ place, style }: Written): (value: Json) => string {
  const textOf = (value: Json): string => (value === null ? "" : asText(value));
  if (place === "header" || style.name === "cookie") return textOf;
  // Those that would end the value or change its meaning stay encoded all the same.
  const reserved = place === "path" ? /%(3A|40|24|26|2B|2C|3B|3D)/g : /%(3A|2F|3F|40|24|2C|3B|3D)/g;
  return (value) => {
    const encoded = encodeURIComponent(toUSVString(textOf(value)));
    return style.allowReserved
      ? encoded.replace(reserved, decodeURIComponent).replace(/%25(?=[\da-f]{2})/gi, "%")
      : encoded;
  };
}

/** `blue,black`, `R,100,G,200`, or with `assign` as `=`, `R=100,G=200`. */
function joined(written: Written, delimiter: string, assign = delimiter): string {
  const { value } = written;
  const encode = encoderFor(written);
  const items = isObject(value)
    ? Object.entries(value).map(([key, item]) => encode(key) + assign + encode(item))
    : (Array.isArray(value) ? value : [value]).map(encode);
  return items.join(delimiter);
}

/** The encoded `name=value` pairs of a query, a form or the cookies. */
export function writePairs(written: Written): string[] {
  const { style, value } = written;
  const encode = encoderFor(written);
  const name = encode(written.name).replace(/%5[BD]/g, decodeURIComponent);
  const deep = (key: string, item: Json): string[] => {
    if (!Array.isArray(item) && !isObject(item)) return [`${key}=${encode(item)}`];
    return Object.entries(item).flatMap(([inner, member]) => deep(`${key}[${encode(inner)}]`, member));
  };
  if (style.name === "deepObject") return deep(name, value);
  if (!style.explode) return [`${name}=${joined(written, delimiterOf(style).replace(/\s/, encodeURIComponent))}`];
  if (isObject(value)) return Object.entries(value).map(([key, item]) => `${encode(key)}=${encode(item)}`);
  return (Array.isArray(value) ? value : [value]).map((item) => `${name}=${encode(item)}`);
}

/** A path's parameter, or a header. */
export function writeText(written: Written): string {
  const { style, place } = written;
  if (style.name === "matrix")
    return writePairs(written)
      .map((pair) => `;${pair.replace(/=$/, "")}`)
      .join("");
  const mark = style.name === "label" ? "." : "";
  const delimiter = place === "path" ? delimiterOf(style).replace(/\s/, encodeURIComponent) : delimiterOf(style);
  return mark + (style.explode ? joined(written, mark || delimiter, "=") : joined(written, delimiter));
}
