import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stampFiles } from "../../src/process/stamp-files.js";
import { folderWith, writeFiles } from "../support/folder.js";

it("lists each file once, and none that a link leads to", () => {
  const folder = folderWith({ "a.txt": "", "jobs/1/b.txt": "" });
  symlinkSync(".", join(folder, "current"));
  symlinkSync(folderWith({ "elsewhere.txt": "" }), join(folder, "shared"));
  expect([...stampFiles(folder).keys()].sort()).toEqual(["a.txt", "jobs/1/b.txt"]);
});

it("changes the stamp of a file that was written, and of no other", () => {
  const folder = folderWith({ "a.txt": "", "b.txt": "" });
  const before = stampFiles(folder);
  writeFiles(folder, { "b.txt": "more" });
  expect([...stampFiles(folder)].filter(([name, stamp]) => before.get(name) !== stamp)).toEqual([
    ["b.txt", expect.any(String)],
  ]);
});
