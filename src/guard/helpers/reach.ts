import { type Mention, mentionsIn, type Part, TIE } from "./mentions.js";
import { CODE, type Sources, TEST } from "./sources.js";

/** Parts by `nameOf`, each with its surest tie. */
export type Reach = Map<string, Mention>;

/** Beside code, these may run other files: SQL, and a shell script with or without an ending. */
const SHELL = /\.(sh|bash|zsh|sql)$|(^|\/)[^./]+$/;

/** Where a project keeps what is no part of its service. */
const TOOLING = /^(scripts|checks|drills|e2e|fakes|mocks|stubs)\//;

export function nameOf({ file, task }: Part): string {
  return task ? `"${task.name}" in ${file}` : file;
}

function leadsOf({ file, task, folders }: Mention, sources: Sources): Mention[] {
  if (task) return mentionsIn(task.runner.commandsOf(sources.textOf(file), task.name) ?? "", folders, sources);
  return CODE.test(file) || SHELL.test(file) ? mentionsIn(sources.textOf(file), folders, sources, file) : [];
}

/** These parts and all that they lead to, without going through what `isBarred`. */
export function reachOf(first: Mention[], sources: Sources, isBarred = (_name: string): boolean => false): Reach {
  const reach: Reach = new Map();
  for (let wave = first; wave.length > 0; ) {
    // One call of git for each file would take most of the time.
    sources.listing.fetch([...new Set(wave.map(({ file }) => file))]);
    wave = wave.flatMap((mention) => {
      const name = nameOf(mention);
      if (isBarred(name) || (reach.get(name)?.tie ?? 0) >= mention.tie) return [];
      reach.set(name, mention);
      return leadsOf(mention, sources).map((lead) => ({ ...lead, tie: Math.min(lead.tie, mention.tie) }));
    });
  }
  return reach;
}

/** What a command in the project's folder names. */
export function namedBy(command: string, sources: Sources): Mention[] {
  return mentionsIn(command.replace(/\$\{\{.*?\}\}/g, ""), ["."], sources);
}

/** Code of the project that is no test, no tooling and not among `known`. */
export function codeBesides(known: Reach, sources: Sources): Mention[] {
  const files = sources.listing.paths.filter(
    (file) => CODE.test(file) && !TEST.test(file) && !TOOLING.test(file) && !known.has(file),
  );
  return files.map((file) => ({ file, tie: TIE.mentioned, folders: ["."] }));
}
