/** References whose target depends on the way by which their schema was reached: the outermost anchor wins. */
import { keywordOf } from "./keywords.js";
import type { Visit } from "./visit.js";

export function checkDynamicReferences(visit: Visit): void {
  const { schema, resources } = visit;
  const { document } = schema;
  const dynamic = keywordOf(schema, "$dynamicRef");
  if (dynamic.text !== undefined) {
    const name = dynamic.text.split("#")[1] ?? "";
    const written = document.resolve(dynamic);
    const anchors = written.read("$dynamicAnchor") === name ? resources.map((one) => document.anchor(one, name)) : [];
    visit.include(visit.attempt(anchors.find((one) => one?.read("$dynamicAnchor") === name) ?? written));
  }
  const recursive = keywordOf(schema, "$recursiveRef");
  if (recursive.text !== undefined) {
    const written = document.resolve(recursive);
    const roots = written.read("$recursiveAnchor") === true ? resources : [];
    visit.include(visit.attempt(roots.find((one) => one.read("$recursiveAnchor") === true) ?? written));
  }
}
