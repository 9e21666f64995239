/**
 * `npm run bench` runs every benchmark in this folder; `npm run bench -- gate proxy` runs those named.
 * `--only WORD` narrows a benchmark of changes to those with that word in their path.
 */
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";

const known = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith(".ts") && file !== "run.ts")
  .map((file) => file.slice(0, -".ts".length));
const { positionals: asked, values } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string", multiple: true, default: [] } },
});
const unknown = asked.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${known.join(", ")}.`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`,
);
for (const name of asked.length > 0 ? asked : known) {
  const benchmark: { run(only: string[]): Promise<void> } = await import(`./${name}.js`);
  await benchmark.run(values.only);
}
