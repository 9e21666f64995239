import type { Project } from "../model/config.js";
import type { RequestStep } from "../model/drill.js";
import type { Report } from "../model/report.js";
import { exploreAlone } from "../run/explore.js";
import type { VerifyOptions } from "../run/options.js";
import type { Displacement } from "./displacement.js";

/** Explores what the branch's `explored` requests do not speak for, if there is any such thing. */
export async function exploreBase(
  { base, unexplored }: Displacement,
  explored: RequestStep[],
  options: VerifyOptions,
): Promise<Report | undefined> {
  const part = unexplored(explored);
  if (!part) return undefined;
  const report = await exploreAlone(part, options);
  const count = ({ drills }: Project): number => drills.flatMap(({ scenarios }) => scenarios).length;
  // Without the other files, a request may get a trial that it never had on the base.
  return report.ok || count(part) === count(base) ? report : exploreAlone(base, options);
}
