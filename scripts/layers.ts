/** Which folder of `src/` may import which. `npm run lint` checks it, and ARCHITECTURE.md's table is made from it. */

interface Layer {
  job: string;
  /** These folders, and no other. Those in `SHARED` are open to all below them that are not `apart`. */
  imports: string[] | "any";
  /** It ships on its own, and so shares only what it lists. */
  apart?: true;
}

const SHARED = ["util", "encoding", "core", "model"];

export const LAYERS: Record<string, Layer> = {
  util: { job: "Helpers that know nothing of firedrill: durations, text, JSON, HTTP messages", imports: [] },
  encoding: { job: "Bytes to text, by library calls", imports: [] },
  core: { job: "Errors, limits, templates, the redactor, and the words of each rule", imports: [] },
  model: { job: "Types only: config, drills, tasks, the history and the report", imports: [] },
  process: { job: "Children, ports, temporary folders, threads and `/proc`", imports: [] },
  match: { job: "Comparison, placeholders and noise", imports: [] },
  contract: { job: "OpenAPI: checking, coverage and loosening", imports: [] },
  policy: { job: "What a guard policy is, and those that many keys share", imports: ["match"] },
  schema: { job: "What a key is, and the values that keys hold", imports: ["match", "policy"] },
  faults: { job: "One file for each fault", imports: ["schema"] },
  criteria: { job: "The tests that both the engine and the rules apply", imports: ["match", "faults"] },
  effects: {
    job: "Rows and calls: what is left out, how they are compared, and what is pinned",
    imports: ["match", "criteria"],
  },
  explore: {
    job: "Trials: what a call is named, what a request usually does, and what is wrong with a trial",
    imports: ["match", "criteria", "effects"],
  },
  upgrade: {
    job: "Deploys: which locks stop writes, what must fail on any row, drift, and what went wrong for old code",
    imports: ["criteria"],
  },
  steps: {
    job: "One file for each kind of step",
    imports: ["match", "policy", "schema", "faults", "criteria", "effects"],
  },
  proxy: { job: "The byte relay", imports: ["faults"] },
  dependencies: {
    job: "One folder for each type: its keys, how to provide it, its calls, and its protocol's faults",
    imports: ["process", "policy", "schema", "faults", "proxy"],
  },
  project: {
    job: "The config's keys, the search for drills, and loading and saving files with their positions",
    imports: ["match", "policy", "schema", "faults", "criteria", "steps", "dependencies"],
  },
  plan: { job: "Drills, the floor, the audit and budgets as tasks", imports: ["faults", "criteria", "steps"] },
  world: {
    job: "A running service with its dependencies, kept apart from the user's own",
    imports: ["process", "dependencies"],
  },
  engine: {
    job: "Runs a plan in worlds, and writes the history",
    imports: ["match", "faults", "criteria", "effects", "explore", "upgrade", "steps", "dependencies", "world"],
  },
  rules: {
    job: "The history in, findings out",
    imports: ["match", "faults", "criteria", "effects", "explore", "upgrade"],
  },
  report: { job: "One file for each format", imports: ["faults", "criteria"] },
  run: {
    job: "`verify`, `record`, `audit` and `explore`",
    imports: [
      "match",
      "contract",
      "criteria",
      "effects",
      "explore",
      "steps",
      "project",
      "plan",
      "world",
      "engine",
      "rules",
    ],
  },
  guard: {
    job: "`verify --base`: compares the branch with its base, and replays the base",
    imports: ["match", "contract", "policy", "criteria", "steps", "dependencies", "project", "plan", "run"],
  },
  agents: {
    job: "The stop hook and the MCP server",
    imports: ["process", "faults", "project", "report", "run", "guard"],
  },
  author: {
    job: "`init`, `capture`, `import`, and the demo's copy",
    imports: ["process", "match", "contract", "faults", "criteria", "steps", "project", "world", "engine", "run"],
  },
  health: { job: "The health library, on Node's built-ins alone", imports: [], apart: true },
  bridge: { job: "The agent bridge and its panel", imports: ["encoding", "health"], apart: true },
  cli: { job: "One file for each command: flags in, one call, exit code out", imports: "any" },
};

/** The other folders that a folder may import. */
export function importsOf(folder: string): string[] {
  const folders = Object.keys(LAYERS);
  const { imports = [], apart } = LAYERS[folder] ?? {};
  if (imports === "any") return folders;
  return [...(apart ? [] : SHARED.filter((shared) => folders.indexOf(shared) < folders.indexOf(folder))), ...imports];
}
