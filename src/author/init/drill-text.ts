import { escapeTemplate } from "../../core/template.js";
import type { ProbeClue } from "./clues.js";
import { entry, indented } from "./lines.js";
import type { Proposal } from "./proposal.js";

function request({ path, headers }: ProbeClue, expectation: string): string[] {
  return [
    `- ${entry("request", escapeTemplate(`GET ${path}`))}`,
    ...indented([...(headers ? [entry("headers", headers)] : []), `expect: { ${expectation} }`]),
  ];
}

function scenario(name: string, steps: string[]): string[] {
  return indented([`- name: ${name}`, "  steps:", ...indented(indented(steps))]);
}

/** With no probe the drill would have to guess a route, and any route may be the one that calls a provider. */
export function canDrill({ live, ready, hazards }: Proposal): boolean {
  return !!(live ?? ready) || !hazards.some(({ callsOut }) => callsOut);
}

/** The lines of the first drill. Every request has an `expect`, so `verify` can run it before anything is recorded. */
export function drillLines({ live, ready, stores, traffic }: Proposal): string[] {
  const path = traffic.find(({ isSure }) => isSure)?.path ?? "/";
  const healthy = [ready, live].flatMap((probe) => (probe ? request(probe.value, "status: 200") : []));
  const faults = stores.flatMap(({ name }) =>
    ready
      ? scenario(`ready names ${name} while it is down`, [
          `- fault: { ${name}: down }`,
          ...request(ready.value, `names: ${name}, eventually: 5s`),
          ...(live ? request(live.value, "status: 200") : []),
          `- heal: ${name}`,
          ...request(ready.value, "status: 200, eventually: 45s"),
        ])
      : [],
  );
  return [
    "# `firedrill verify` runs this file. `firedrill record` adds each full answer to it.",
    "version: 1",
    "scenarios:",
    ...scenario("answers while all is well", healthy.length > 0 ? healthy : request({ path }, "status: 200")),
    ...faults,
  ];
}
