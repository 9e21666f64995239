import { describeDuration } from "../util/duration.js";
import { type Charge, type Evidence, observed } from "./rule.js";
import { stakes } from "./stakes.js";

const FILES_SHOWN = 3;

/** `cold-slow` and `probe-does-work` */
export function coldProbes(evidence: Evidence): Charge[] {
  const { probeTimeout } = evidence.config.service;
  return observed(evidence, "cold").flatMap((seen) => {
    const { first, wrote, ran, task } = seen;
    const { answer } = first;
    const { probe, at } = task;
    const request = { method: "GET", path: probe.path };
    const charges: Charge[] = [];
    if (answer.ms > probeTimeout) {
      const took = `${answer.status === null ? "more than " : ""}${describeDuration(answer.ms)}`;
      const message = `The first answer of ${probe.path} from a cold process takes ${took}, and a probe may take ${describeDuration(probeTimeout)}.`;
      charges.push({ rule: "cold-slow", message, seen, at, ...stakes(request, ["its first answer"]) });
    }
    const work = [
      ...ran.map((name) => `runs ${name}`),
      ...wrote.slice(0, FILES_SHOWN).map((file) => `writes tmp/${file}`),
    ];
    // A temporary file has another name each time.
    const done = stakes(request, [...ran.map((name) => `runs ${name}`), ...wrote.map(() => "writes into tmp")]);
    if (work.length > 0)
      charges.push({
        rule: "probe-does-work",
        message: `Calling ${probe.path} ${work.join(", and ")}.`,
        seen,
        at,
        ...done,
      });
    return charges;
  });
}
