/** What `init` tells of its proposal: each guess, what is unsure or missing, and what to run next. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { findProgram } from "../../process/programs.js";
import type { Clues, Guess } from "./clues.js";
import { missingPrograms, programsIn } from "./commands.js";
import { canDrill } from "./drill-text.js";
import type { Proposal } from "./proposal.js";

/** `key` is a place in the config. */
export type KeyedGuess = Guess & { key: string };

function allGuesses(proposal: Proposal): (KeyedGuess & { isLeftOut?: boolean })[] {
  const { start, setup, migrate, workers, port, live, ready, stores, outside, traffic } = proposal;
  return [
    ...(start ? [{ ...start, key: "service.start" }] : []),
    ...setup.map((command) => ({ ...command, key: "service.setup" })),
    ...migrate.slice(-1).map((command) => ({ ...command, key: "service.migrate" })),
    ...workers.map((worker) => ({ ...worker, key: `service.workers.${worker.name}` })),
    ...(port ? [{ ...port, key: "service.port", value: String(port.value) }] : []),
    ...Object.entries({ live, ready }).flatMap(([key, probe]) =>
      probe ? { ...probe, key: `service.${key}`, value: probe.value.path } : [],
    ),
    ...[...stores, ...outside].map((it) => ({ ...it, key: `dependencies.${it.name}`, value: it.type })),
    ...traffic
      .filter((it) => it.isSure)
      .map(({ path, file }) => ({ key: "traffic", value: `GET ${path}`, from: file })),
  ];
}

export function guessesOf(proposal: Proposal): KeyedGuess[] {
  return allGuesses(proposal)
    .filter(({ isLeftOut }) => !isLeftOut)
    .map(({ key, value, from, doubt }) => ({ key, value, from, ...(doubt && { doubt }) }));
}

function gapsOf(proposal: Proposal): string[] {
  const { live, ready, traffic } = proposal;
  const gaps = [];
  if (!ready) gaps.push("No readiness route was found. Name it in service.ready, or add one with firedrill/health.");
  if (!traffic.some(({ isSure }) => isSure)) {
    const suggested = traffic.length > 0 ? " firedrill.yaml suggests some in comments." : "";
    gaps.push(`Add a real request or two under traffic, to show whether the probes tell the truth.${suggested}`);
    if (!canDrill(proposal))
      gaps.push(
        "No drill was written, since any route may call the provider. Once that is mended, write one, or delete firedrill.yaml and run init again.",
      );
    else if (!ready && !live) gaps.push("For want of a better route, the drill expects 200 from GET /. Check that.");
  }
  return gaps;
}

export function warningsOf(root: string, proposal: Proposal): string[] {
  const doubts = allGuesses(proposal).flatMap(({ key, doubt, isLeftOut }) =>
    doubt ? `Unsure of ${key}${isLeftOut ? ", which is left as a comment" : ""}: ${doubt}.` : [],
  );
  const commands = guessesOf(proposal).filter(({ key }) => /^service\.(start|setup|workers)/.test(key));
  const missing = missingPrograms(
    root,
    commands.map(({ value }) => value),
  );
  if (
    proposal.outside.some(({ type, isLeftOut }) => type === "s3" && !isLeftOut) &&
    !findProgram(["weed"], process.env)
  )
    missing.push(
      "The s3 dependency runs on SeaweedFS, whose weed is not on the PATH. conda-forge and Homebrew have it.",
    );
  const hazards = proposal.hazards.map(({ warning }) => warning);
  return [...hazards, ...proposal.unread, ...doubts, ...proposal.warnings, ...missing, ...gapsOf(proposal)];
}

/** An audit judges the readiness probe, so without one the drill is all that there is to run. */
export function nextCommand(root: string, { start, ready }: Proposal, { install }: Clues): string {
  const isNode = programsIn(start?.value ?? "").some((it) => /^(npm|npx|pnpm|yarn|bun|node)$/.test(it));
  const program = existsSync(join(root, "node_modules/.bin/firedrill")) ? "npx firedrill" : "firedrill";
  return [...(isNode ? install : []).map(({ value }) => value), `${program} ${ready ? "audit" : "verify"}`].join(
    " && ",
  );
}
