/** Only root can make a file that is another user's, and root is refused nothing. So the system's answers are faked. */
import { accessSync, readdirSync, statSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { replaceFile } from "../../src/project/save.js";
import { Sandbox } from "../support/cli.js";

vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  return {
    ...fs,
    accessSync: vi.fn(fs.accessSync),
    statSync: (path: string) => Object.assign(fs.statSync(path), path.endsWith("/theirs") && { uid: 4321 }),
    chownSync: () => {
      throw new Error("EPERM");
    },
  };
});

test.each([
  ["is written into, and stays theirs", true],
  ["is replaced if it cannot be written into, which is said", false],
])("another user's file %s", (_, isWritable) => {
  const sandbox = new Sandbox({ theirs: "the old text" });
  const { ino } = statSync(sandbox.path("theirs"));
  vi.mocked(accessSync).mockImplementationOnce(() => {
    if (!isWritable) throw new Error("EACCES");
  });
  expect(replaceFile(sandbox.root, "theirs", Buffer.from("new"))).toEqual({ hasNewOwner: !isWritable });
  expect(sandbox.read("theirs")).toBe("new");
  expect(statSync(sandbox.path("theirs")).ino === ino).toBe(isWritable);
  expect(readdirSync(sandbox.root).sort()).toEqual(["package.json", "theirs"]);
});
