/** Tells from their names which scripts of a package.json run workers. */
import type { WorkerClue } from "../clues.js";
import { workerFor } from "../processes.js";

/** Words that say how a script is run, the fittest for a drill first. */
const MODES = ["prod", "production", "start", "run", "serve", "dev", "watch", "debug"];
const WORKER = /^(worker|consumer)s?$/;
const QUEUE = /^(queue|job)s?$/;
const WORKING = /^(work|process|processor|listen|consume)$/;

/** A script that does something to the workers or their queue, and is none. */
const CHORE =
  /^((pre|post)\w*(worker|queue)s?|build|bundle|compile|tests?|e2e|lint|check|types?|typecheck|deploy|publish|docker|stop|kill|restart|status|stats|logs?|health|clean|clear|flush|purge|drain|reset|retry|add|enqueue|seed|migrate|setup|ui|board|dashboard|monitor)$/;
/** Cloudflare's and the browser's workers take no jobs. */
const OTHER_KIND = /\b(wrangler|workbox|webpack|esbuild|rollup|vite)\b/;

const wordsOf = (script: string): string[] => script.toLowerCase().split(/[:_.-]/);

/** `commands` has each script's text by its name, and `run` gives the command that runs one. */
export function workerScripts(
  commands: Record<string, string>,
  run: (script: string) => string,
  from: string,
): (WorkerClue & { script: string })[] {
  const rank = (script: string): number => Math.max(...wordsOf(script).map((word) => MODES.indexOf(word)));
  const found = Object.entries(commands)
    .toSorted(([a], [b]) => rank(a) - rank(b))
    .flatMap(([script, command]) => {
      const words = wordsOf(script).filter((word) => !MODES.includes(word));
      const isWorker = words.some((word) => WORKER.test(word));
      if (!isWorker && !words.some((word) => QUEUE.test(word))) return [];
      if (words.some((word) => CHORE.test(word)) || OTHER_KIND.test(command)) return [];
      const name = isWorker && words.length === 1 ? "worker" : words.join("-");
      const isPlain = words.every((word) => [WORKER, QUEUE, WORKING].some((it) => it.test(word)));
      const isLikely = isPlain || (isWorker && /work|consum|process/i.test(command));
      const doubt = name === "worker" ? undefined : "only its name suggests that it keeps running and takes jobs";
      return workerFor(name, run(script), from).map((it) => ({ doubt, isLeftOut: !isLikely, ...it, script }));
    });
  // One that runs the others, or has another's name or command, would take the same jobs again.
  const textOf = ({ script }: { script: string }): string => commands[script] ?? "";
  const single = found.filter((it) => !/\b(concurrently|npm-run-all|run-p|pm2|forever)\b/.test(textOf(it)));
  const kept =
    single.length > 0
      ? single
      : found.map((it) => ({ ...it, isLeftOut: true, doubt: "it runs several programs or a process manager" }));
  return kept.filter(
    (it, at) => kept.findIndex((other) => other.name === it.name || textOf(other) === textOf(it)) === at,
  );
}
