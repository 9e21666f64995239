import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../../src/model/report.js";
import { REPOSITORY, scratch, timeNode } from "./timing.js";

/** A copy of one of the services in `test/explore`, with only the scenarios of these names, or with all. */
export function exploredService(name: string, ...scenarios: string[]): ReturnType<typeof scratch> {
  const folder = scratch({ "package.json": '{ "type": "module" }' });
  cpSync(join(REPOSITORY, "test/explore", name), folder.path, { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules"), join(folder.path, "node_modules"));
  const drill = join(folder.path, `${name}.drill.yaml`);
  const isKept = (text: string, index: number): boolean =>
    index === 0 || scenarios.length === 0 || scenarios.some((one) => text.includes(`name: ${one}\n`));
  writeFileSync(
    drill,
    readFileSync(drill, "utf8")
      .split(/^(?= {2}- name: )/m)
      .filter(isKept)
      .join(""),
  );
  return folder;
}

/** Explores in a process of its own, whatever it finds. */
export async function exploreWith(changes: string, folder: string): Promise<Report> {
  const script = `
    import { explore } from ${JSON.stringify(join(REPOSITORY, "dist/index.js"))};
    console.log(JSON.stringify(await explore()));`;
  return JSON.parse((await timeNode(["--input-type=module", "-e", script], folder, { CHANGES: changes })).stdout);
}
