/** What `--upgrade` adds. The peer is `verify --base` of the same branch, run in turn with it. */
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Report } from "../src/model/report.js";
import { median, table } from "./support/figures.js";
import { exploredService } from "./support/service.js";
import { REPOSITORY, timeFiredrill } from "./support/timing.js";

const RUNS = 5;

const MIGRATE = `import { readFileSync } from "node:fs";
import pg from "pg";
const db = new pg.Client(process.env.DATABASE_URL);
await db.connect();
await db.query(readFileSync("change.sql", "utf8")).finally(() => db.end());`;

interface Project {
  name: string;
  /** How often the shop's drill file is there. */
  files: number;
  /** Whether it has all of firedrill's own packages to copy, and not only the driver. */
  hasPackages: boolean;
}

const PROJECTS: Project[] = [
  { name: "18 scenarios in one file", files: 1, hasPackages: false },
  { name: "Ten such files", files: 10, hasPackages: false },
  { name: "Ten such files, and packages", files: 10, hasPackages: true },
];

async function commitBase(folder: string, { files, hasPackages }: Project): Promise<void> {
  const write = (file: string, text: string): void => writeFileSync(join(folder, file), text);
  const read = (file: string): string => readFileSync(join(folder, file), "utf8");
  if (!hasPackages) {
    rmSync(join(folder, "node_modules"));
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(join(REPOSITORY, "node_modules/pg"), join(folder, "node_modules/pg"));
  }
  write(".gitignore", "node_modules\n");
  write("migrate.js", MIGRATE);
  write("change.sql", "SELECT 1");
  write(
    "firedrill.yaml",
    read("firedrill.yaml").replace(/setup: .*/, "$& && node migrate.js\n  migrate: node migrate.js"),
  );
  await timeFiredrill(["record"], folder);
  for (let copy = 1; copy < files; copy++) write(`shop-${copy}.drill.yaml`, read("shop.drill.yaml"));
  const identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.com"];
  for (const args of [
    ["init", "-b", "main"],
    ["add", "-A"],
    ["commit", "-m", "Base"],
  ])
    execFileSync("git", [...identity, ...args], { cwd: folder, stdio: "ignore" });
}

async function compare(folder: string, hasMigration: boolean): Promise<string[]> {
  const [plain, upgraded]: [number[], number[]] = [[], []];
  while (plain.length < RUNS) {
    plain.push((await timeFiredrill(["verify", "--base", "main", "--json"], folder)).ms);
    const { ms, stdout } = await timeFiredrill(["verify", "--base", "main", "--upgrade", "--json"], folder);
    const { upgrade, complete }: Report = JSON.parse(stdout);
    if (upgrade?.hasMigration !== hasMigration || !complete) throw new Error("the deploy was not rehearsed as meant");
    upgraded.push(ms);
  }
  const [without, all] = [median(plain), median(upgraded)];
  return [...[without, all].map((ms) => `${(ms / 1000).toFixed(2)} s`), `${((all / without - 1) * 100).toFixed(0)}%`];
}

export async function run(): Promise<void> {
  const rows = [["Drills", "Migration", "`--base`", "With `--upgrade`", "Added"]];
  for (const project of PROJECTS) {
    using folder = exploredService("shop");
    await commitBase(folder.path, project);
    appendFileSync(join(folder.path, "server.js"), "// A change to the code alone.\n");
    rows.push([project.name, "None", ...(await compare(folder.path, false))]);
    writeFileSync(join(folder.path, "change.sql"), "SET lock_timeout = '5s'; ALTER TABLE orders ADD note text");
    rows.push([project.name, "A column", ...(await compare(folder.path, true))]);
  }
  table("Rehearsing a deploy", rows);
}
