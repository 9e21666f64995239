import { escapeTemplate } from "../../core/template.js";
import type { Guess, ProbeClue } from "./clues.js";
import { comment, entry, indented } from "./lines.js";
import type { Proposal } from "./proposal.js";

function sourceOf({ from, doubt }: Pick<Guess, "from" | "doubt">): string {
  return `from ${from}${doubt ? `; unsure: ${doubt}` : ""}`;
}

function commented(lines: string[], isLeftOut = true): string[] {
  return isLeftOut ? lines.map((line) => `# ${line}`) : lines;
}

function probeLine(key: string, probe: Guess<ProbeClue> | undefined, meaning: string): string {
  if (!probe) return `# ${key}: /health/${key}  # ${meaning}`;
  const { path, headers } = probe.value;
  return entry(
    key,
    headers ? { path: escapeTemplate(path), headers } : escapeTemplate(path),
    `${meaning}; ${sourceOf(probe)}`,
  );
}

function setupLines({ setup, migrate, heldBack }: Proposal): string[] {
  const commands = (guesses: Guess[]): string => escapeTemplate(guesses.map(({ value }) => value).join(" && "));
  const sources = [...new Set(setup.map(({ from }) => from))].join(", ");
  const lines = setup.length > 0 ? [entry("setup", commands(setup), `runs once, before start; from ${sources}`)] : [];
  if (migrate.length > 0) lines.push(entry("migrate", commands(migrate), "for a database in use; seeds go in setup"));
  if (!heldBack) return lines;
  const note = "only once env points the service at a dependency";
  return [...lines, `# ${entry("setup", commands([...setup, heldBack]), note)}`];
}

function workerLines({ workers }: Proposal): string[] {
  const entries = workers.flatMap((worker) => {
    const { name, value, env = {}, isLeftOut = false } = worker;
    const own = { start: escapeTemplate(value), ...(Object.keys(env).length > 0 && { env }) };
    return commented([entry(name, own, sourceOf(worker))], isLeftOut);
  });
  const isEmpty = workers.every(({ isLeftOut }) => isLeftOut);
  return entries.length > 0 ? [...commented(["workers:"], isEmpty), ...indented(entries)] : [];
}

function serviceLines(proposal: Proposal, start: Guess): string[] {
  const { env, outside, live, ready, port } = proposal;
  const timeout = ready?.value.timeoutSeconds;
  const leftOut = outside.flatMap((it) => (it.isLeftOut ? it.env : []));
  const settings = [
    ...env.map(({ name, value, note }) => entry(name, value, note)),
    ...commented(leftOut.map(({ name, value }) => entry(name, value))),
  ];
  return [
    entry("start", escapeTemplate(start.value), `must listen on $PORT; ${sourceOf(start)}`),
    ...setupLines(proposal),
    ...workerLines(proposal),
    ...(port ? [entry("port", port.value, `fixed in ${port.from}; reading PORT would let drills overlap`)] : []),
    ...(settings.length > 0 ? [`${env.length > 0 ? "" : "# "}env:  # these win over .env`, ...indented(settings)] : []),
    probeLine("live", live, "must pass whatever is broken"),
    probeLine("ready", ready, "must fail when requests do"),
    ...(ready && timeout && timeout > 1 ? [entry("probeTimeout", `${timeout}s`, `from ${ready.from}`)] : []),
  ];
}

function dependencyLines({ stores, outside }: Proposal): string[] {
  const lines = [
    ...stores.map((store) => {
      const hint = store.type === "redis" ? "; add `critical: false` if the service works without it" : "";
      return entry(store.name, { type: store.type }, sourceOf(store) + hint);
    }),
    ...outside.flatMap((it) => {
      const keys = { type: it.type, critical: false };
      if (it.type !== "http") return commented([entry(it.name, keys, sourceOf(it))], !!it.isLeftOut);
      // As a block, which the routes that a run suggests can be pasted into.
      const block = [entry("type", it.type, sourceOf(it)), "critical: false", "stub:  # a run names the routes to add"];
      return commented([`${it.name}:`, ...indented(block)], !!it.isLeftOut);
    }),
  ];
  return lines.length > 0 ? lines : ["# db: { type: postgres }"];
}

function trafficLines({ traffic }: Proposal): string[] {
  return [
    ...traffic.map(
      ({ path, file, isSure }) => `${isSure ? "" : "# "}- ${entry("request", `GET ${path}`, `from ${file}`)}`,
    ),
    "# - request: POST /things  # a write shows whether ready notices a read-only database",
    '#   json: { name: "${{ uuid }}" }',
  ];
}

function hazardLines({ hazards }: Proposal): string[] {
  if (hazards.length === 0) return [];
  const remedies = indented(hazards.map(({ remedy }) => remedy));
  return ["A run may reach your real data or providers. Before the first one:", ...remedies].map(comment);
}

/** The lines of `firedrill.yaml`. */
export function configLines(proposal: Proposal, start: Guess): string[] {
  return [
    ...hazardLines(proposal),
    "version: 1",
    "",
    "service:",
    ...indented(serviceLines(proposal, start)),
    "",
    "# firedrill starts a private copy of each, and breaks it from a proxy in between.",
    "dependencies:",
    ...indented(dependencyLines(proposal)),
    "",
    "# Real requests, which show whether the probes tell the truth. Each must succeed while all is well.",
    "traffic:",
    ...indented(trafficLines(proposal)),
  ];
}
