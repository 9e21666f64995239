/** Keeps real agent programs away from the network, and from the caller's settings and logins. Linux only. */
import { spawnSync } from "node:child_process";
import { networkInterfaces, tmpdir } from "node:os";

const MARKER = "FIREDRILL_TRIAL_NAMESPACE";

/** True in the copy of the script that `rerunIsolated` started. */
export function isIsolated(): boolean {
  return process.env[MARKER] === "1" && Object.keys(networkInterfaces()).join() === "lo";
}

/**
 * Runs the current script again, with the same arguments and a bare environment, in a network namespace that has only
 * loopback. Returns its exit code.
 */
export function rerunIsolated(): number {
  if (process.env[MARKER]) throw new Error("The new network namespace has more than loopback in it.");
  const asUser = process.getuid?.() === 0 ? [] : ["--map-root-user"];
  const script = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status, error } = spawnSync(
    "unshare",
    [...asUser, "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...script],
    { stdio: "inherit", env: { PATH: "/usr/sbin:/usr/bin:/sbin:/bin", TMPDIR: tmpdir(), [MARKER]: "1" } },
  );
  if (error) throw new Error(`The trials need Linux with unshare and ip: ${error.message}`);
  return status ?? 1;
}
