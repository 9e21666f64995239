/**
 * Tests that need a program skip loudly where it is missing. Under FIREDRILL_NO_SKIP, which CI sets, they fail.
 *
 *     describe.skipIf(missing("redis"))("…", () => {});
 */
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join } from "node:path";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";

export function which(...names: string[]) {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  const folders = [
    ...(process.env.PATH ?? "").split(delimiter),
    "/usr/sbin",
    ...versions.map((version) => join(DEBIAN_POSTGRES, version, "bin")),
  ];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

/** The first Python that can import `module`. Debian's packages serve /usr/bin/python3 alone. */
export function pythonWith(module: string) {
  return ["python3", "/usr/bin/python3"].find((python) => spawnSync(python, ["-c", `import ${module}`]).status === 0);
}

export const findChromium = () => which("chromium", "chromium-browser", "google-chrome");

const FINDERS = {
  postgres: () => which("initdb"),
  redis: () => which("redis-server", "valkey-server"),
  mysql: () => which("mariadbd", "mysqld"),
  mongodb: () => which("mongod"),
  s3: () => which("weed"),
  chromium: findChromium,
  actionlint: () => which("actionlint"),
  openssl: () => which("openssl"),
  namespaces: () => spawnSync("unshare", ["--map-root-user", "--mount", "true"]).status === 0,
  procfs: () => existsSync("/proc/net/tcp"),
  curl: () => which("curl") && which("bash"),
  jq: () => which("jq"),
  git: () => which("git"),
  python: () => which("python3"),
  django: () => pythonWith("django, psycopg2"),
  psycopg: () => pythonWith("psycopg"),
};

export function missing(...programs: (keyof typeof FINDERS)[]) {
  const absent = programs.filter((program) => !FINDERS[program]());
  if (absent.length === 0) return false;
  const message = `${absent.join(" and ")} not installed`;
  if (process.env.FIREDRILL_NO_SKIP) throw new Error(`${message}, and FIREDRILL_NO_SKIP allows no skip`);
  process.stderr.write(`SKIPPING tests: ${message}\n`);
  return true;
}
