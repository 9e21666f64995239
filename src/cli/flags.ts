/** The flags that several commands have, each as the arguments of `.option()`. */

export const CONFIG_FLAG = ["--config <file>", "the config file (default: the nearest firedrill.yaml upward)"] as const;

export const JSON_FLAG = ["--json", "print one JSON object, and nothing else, on stdout"] as const;

/** For the commands that an agent runs. Unlike that of `verify`, it has a default. */
export const BASE_FLAG = [
  "--base <ref>",
  "the branch to hold the work against (default: origin's default branch, main or master)",
] as const;

export const SHARD_FLAG = ["--shard <i/n>", "run one share of the drill files"] as const;

export const MAX_TIME_FLAG = [
  "--max-time <duration>",
  "stop exploring after this long, and list what is left",
] as const;
