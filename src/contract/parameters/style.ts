import type { Part } from "../part.js";

/**
 * How a parameter, a header or a form's field is written as text.
 * For a parameter `size` that is `[3, 7]` or `{ w: 3, h: 7 }`:
 *
 * | Style            | `explode` | List                  | Object                |
 * |------------------|-----------|-----------------------|-----------------------|
 * | `form`           | true      | `size=3&size=7`       | `w=3&h=7`             |
 * | `form`           | false     | `size=3,7`            | `size=w,3,h,7`        |
 * | `spaceDelimited` | false     | `size=3%207`          | `size=w%203%20h%207`  |
 * | `pipeDelimited`  | false     | `size=3|7`            | `size=w|3|h|7`        |
 * | `deepObject`     | either    | `size[0]=3&size[1]=7` | `size[w]=3&size[h]=7` |
 * | `simple`         | false     | `3,7`                 | `w,3,h,7`             |
 * | `simple`         | true      | `3,7`                 | `w=3,h=7`             |
 * | `label`          | false     | `.3,7`                | `.w,3,h,7`            |
 * | `label`          | true      | `.3.7`                | `.w=3.h=7`            |
 * | `matrix`         | false     | `;size=3,7`           | `;size=w,3,h,7`       |
 * | `matrix`         | true      | `;size=3;size=7`      | `;w=3;h=7`            |
 */
export interface Style {
  /** One of OpenAPI 3's, or `tabDelimited` for the `tsv` of 2.0. */
  name: string;
  explode: boolean;
  allowReserved: boolean;
}

/** That of a query or a form which names none. */
export const REPEATED: Style = { name: "form", explode: true, allowReserved: false };

const DELIMITERS: Record<string, string> = { spaceDelimited: " ", pipeDelimited: "|", tabDelimited: "\t" };
const COLLECTIONS: Record<string, string> = { ssv: "spaceDelimited", pipes: "pipeDelimited", tsv: "tabDelimited" };
const STYLES = ["simple", "label", "matrix", "form", "cookie", "deepObject", "spaceDelimited", "pipeDelimited"];

/** `part` is the parameter, the header, or the field's entry under `encoding`. */
export function styleOf(part: Part, place: string): Style {
  const usual = place === "path" || place === "header" ? "simple" : "form";
  if (part.document.version === "2.0") {
    const format = String(part.read("collectionFormat"));
    return { name: COLLECTIONS[format] ?? usual, explode: format === "multi", allowReserved: false };
  }
  const name = part.get("style").text ?? usual;
  const explode = part.read("explode") ?? (name === "form" || name === "cookie");
  return { name, explode: explode === true, allowReserved: part.read("allowReserved") === true };
}

export function isKnown({ name }: Style): boolean {
  return STYLES.includes(name) || name === "tabDelimited";
}

/** What stands between the items of a value that is not exploded. */
export function delimiterOf({ name }: Style): string {
  return DELIMITERS[name] ?? ",";
}

export function describeStyle({ name, explode }: Style): string {
  return name === "deepObject" ? "style deepObject" : `style ${name} with explode: ${explode}`;
}
