import { type Charge, type Evidence, observed } from "./rule.js";

/** `connection-leak` */
export function connectionLeaks(evidence: Evidence): Charge[] {
  return observed(evidence, "leak").flatMap((seen) =>
    Object.entries(seen.open).flatMap(([dependency, counts]): Charge[] => {
      // A pool grows and then stops. A leak is still growing in the last batch.
      const growth = counts.slice(1).map((count, index) => count - (counts[index] ?? 0));
      if (!growth.every((grown) => grown >= seen.probesPerBatch / 2)) return [];
      const probes = growth.length * seen.probesPerBatch;
      const message = `Open connections to ${dependency} grew from ${counts[0]} to ${counts.at(-1)} over ${probes} probes.`;
      return [
        {
          rule: "connection-leak",
          message,
          dependency,
          atStake: ["connections that probes open"],
          seen,
          at: seen.task.at,
        },
      ];
    }),
  );
}
