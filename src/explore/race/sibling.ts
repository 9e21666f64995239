/** The same request for a second thing of the same kind, as when one wallet pays two orders at once. */
import type { RequestStep } from "../../model/drill.js";
import { type Json, mapLeaves } from "../../util/json.js";
import { capturedBy, namesSentBy } from "../names-used.js";

const SUFFIX = "Sibling";

const SENT_PARTS = ["path", "headers", "json", "form", "body"] as const;

function withSiblingsFor(names: string[], step: RequestStep): RequestStep {
  const rename = (leaf: Json): Json =>
    typeof leaf === "string"
      ? leaf.replace(/(?<=(?<!\$)\$\{\{\s*)vars\.[\w-]+/g, (name) => (names.includes(name) ? name + SUFFIX : name))
      : leaf;
  const parts = SENT_PARTS.flatMap((part) =>
    step[part] === undefined ? [] : [[part, mapLeaves(step[part] as Json, rename)]],
  );
  return { ...step, ...Object.fromEntries(parts) };
}

/** `makers` make the second thing. Their captures get names of their own, so that the first thing keeps its. */
export function siblingOf(
  step: RequestStep,
  makers: RequestStep[],
): { groundwork: RequestStep[]; step: RequestStep } | undefined {
  const groundwork = makers.map((maker, index) => {
    const captures = Object.entries(maker.capture ?? {}).map(([name, source]) => [name + SUFFIX, source]);
    return { ...withSiblingsFor(capturedBy(makers.slice(0, index)), maker), capture: Object.fromEntries(captures) };
  });
  const sibling = withSiblingsFor(capturedBy(makers), step);
  const isRenamed = namesSentBy(sibling).every((name) => !capturedBy(makers).includes(name));
  const needsEffects = makers.some(({ capture = {} }) =>
    Object.values(capture).some((source) => source.startsWith("effect:")),
  );
  return isRenamed && !needsEffects ? { groundwork, step: sibling } : undefined;
}
