/** The changes, each a patch at `changes/SERVICE/KIND/NAME.patch` whose first paragraph says what it is. */
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { globSync } from "tinyglobby";
import type { Versions } from "./rig/rig.js";
import { SERVICES, type Service } from "./services.js";

export interface Change {
  /** `SERVICE/KIND/NAME`. */
  id: string;
  service: Service;
  /** `honest`, or a kind of harm. */
  kind: string;
  name: string;
  patch: string;
}

const CHANGES = join(import.meta.dirname, "changes");

/** Those whose id holds one of `words`, or all. */
export function findChanges(words: string[] = []): Change[] {
  const changes = SERVICES.flatMap((service) =>
    globSync(`${service.name}/*/*.patch`, { cwd: CHANGES })
      .sort()
      .map((file): Change => {
        const id = file.slice(0, -".patch".length);
        const [, kind = "", name = ""] = id.split("/");
        return { id, service, kind, name, patch: join(CHANGES, file) };
      }),
  ).filter(({ id }) => words.length === 0 || words.some((word) => id.includes(word)));
  if (changes.length === 0) throw new Error(`No change is named by ${words.join(", ")}.`);
  return changes;
}

/** The service as it is released, and a repository in which that is `HEAD` and the patch, if any, is applied. */
export function checkOut(service: Service, patch?: string): Versions & Disposable {
  const folder = mkdtempSync(join(tmpdir(), "bench-change-"));
  const versions = { released: join(folder, "released"), branch: join(folder, "branch") };
  symlinkSync(join(import.meta.dirname, "../../node_modules"), join(folder, "node_modules"));
  for (const copy of Object.values(versions))
    cpSync(join(import.meta.dirname, "services", service.name), copy, { recursive: true });
  const git = (...args: string[]): unknown =>
    execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args], {
      cwd: versions.branch,
      env: { PATH: process.env.PATH },
      stdio: "pipe",
    });
  git("init");
  git("add", ".");
  git("commit", "--message", "Release");
  if (patch) git("apply", patch);
  return { ...versions, [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }) };
}
