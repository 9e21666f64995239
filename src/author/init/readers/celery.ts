import { posix } from "node:path";
import { shellQuote } from "../../../util/text.js";
import type { Reader } from "../clues.js";
import { moduleOf, pythonOf } from "./python.js";

/** At the top of a module: made there, or by a function such as `make_celery`. */
const APP = /^(\w+)(?:: \w+)? = (?:(?:celery\.)?Celery|\w*(?:make|create|init)_celery\w*|celery_init_app)\(/m;

/** The worker of a Celery app, for a project in which no file gives its command. */
export const readCelery: Reader = (folder) => {
  const python = folder.sources.filter(({ file }) => file.endsWith(".py"));
  const source = python.find(({ text }) => APP.test(text)) ?? python.find(({ text }) => /\bCelery\(/.test(text));
  if (!source) return {};
  const { file, text } = source;
  const app = APP.exec(text)?.[1];
  const beside = posix.dirname(folder.files.find((it) => posix.basename(it) === "manage.py") ?? ".");
  const home = file.startsWith(`${beside}/`) ? beside : ".";
  const value = [
    ...(home === "." ? [] : [`cd ${shellQuote(home)} &&`]),
    home === "." ? pythonOf(folder) : pythonOf(folder).replace(/^(?=\S*\/)/, `${posix.relative(home, ".")}/`),
    `-m celery -A ${shellQuote(moduleOf(posix.relative(home, file)) + (app ? `:${app}` : ""))} worker --concurrency 2`,
  ].join(" ");
  const doubt = app
    ? "no file gives its command, which may need to name queues"
    : "the Celery app is made inside a function, so -A has to name where it is kept";
  return { workers: [{ name: "celery", value, from: file, doubt, isLeftOut: !app }] };
};
