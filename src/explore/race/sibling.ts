/** The same request for a second thing of the same kind, as when one wallet pays two orders at once. */
import type { RequestStep } from "../../model/drill.js";
import { capturedBy, namesSentBy, withTexts } from "../names-used.js";

const SUFFIX = "Sibling";

function withSiblingsFor(names: string[], step: RequestStep): RequestStep {
  return withTexts(step, (text) =>
    text.replace(/(?<=(?<!\$)\$\{\{\s*)vars\.[\w-]+/g, (name) => (names.includes(name) ? name + SUFFIX : name)),
  );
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
