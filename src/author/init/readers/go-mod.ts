import { posix } from "node:path";
import { shellQuote } from "../../../util/text.js";
import type { Reader } from "../clues.js";
import { storesNamedIn } from "../stores.js";

export const readGoMod: Reader = ({ read, sources }) => {
  const text = read("go.mod");
  if (text === undefined) return {};
  const direct = text.split("\n").filter((line) => !/^module |\/\/ indirect/.test(line));
  const mains = sources.filter(({ file, text }) => file.endsWith(".go") && /^func main\(/m.test(text));
  const workers = mains.filter(({ file }) => /(^|\/)(worker|consumer)s?\/[^/]+$/.test(file));
  const others = mains.filter((it) => !workers.includes(it));
  const named = others.find(({ file }) => /\b(api|server|web|http)\b/.test(file));
  const main = named ?? others[0];
  const doubt = !named && others.length > 1 ? "there are several main packages" : undefined;
  const folder = main && posix.dirname(main.file);
  return {
    start: folder
      ? [{ value: `go run ${shellQuote(folder === "." ? "." : `./${folder}`)}`, from: "go.mod", doubt }]
      : [],
    workers: workers.map(({ file }) => ({
      name: posix.basename(posix.dirname(file)).replace(/\W/g, "-"),
      value: `go run ${shellQuote(`./${posix.dirname(file)}`)}`,
      from: "go.mod",
    })),
    packages: direct.flatMap((line) => /[\w.-]+\/[\w./-]+/.exec(line)?.[0] ?? []),
    drivers: storesNamedIn(direct, "go.mod"),
  };
};
