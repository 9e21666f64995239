import { beforeAll, describe, expect, it } from "vitest";
import { parse } from "yaml";
import { s3 } from "../../../src/dependencies/s3/index.js";
import { auditRows } from "../../../src/faults/audit.js";
import { cellsOf, explore, found } from "../../explore/support.js";
import { Sandbox, verdict } from "../../support/cli.js";
import { missing } from "../../support/needs.js";

const DRILL = "album.drill.yaml";

function album() {
  return new Sandbox().copy(import.meta.dirname, "album").link("@aws-sdk", "pg");
}

describe.skipIf(missing("s3"))("a recorded album", () => {
  const project = album();
  beforeAll(async () => expect(verdict(await project.report(["record"]))).toEqual({ exitCode: 0, rules: [] }));

  it("pins objects, also one that a step uploads to a presigned URL, and passes", async () => {
    const recorded = parse(project.read(DRILL)).scenarios[0].steps.map((step) => step.recorded);
    expect(recorded.map(({ effects }) => effects.files?.objects)).toEqual([
      { added: [{ key: "photos/${{ any.uuid }}.png", size: 5, type: "image/png" }] },
      { removed: [{ key: "cover.png", size: 5, type: "image/png" }] },
      undefined,
      { added: [{ key: "uploads/${{ any.uuid }}", size: 3, type: "text/csv" }] },
      undefined,
    ]);
    expect(recorded[4].text).toBe("a,b");
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 0, rules: [] });
  });

  it("fails on another type", async () => {
    const report = await project.report(["verify"], { CHANGES: "type" });
    expect(verdict(report)).toEqual({ exitCode: 1, rules: ["effects-changed"] });
  });

  it("finds the upload that is lost, and nothing in the honest routes or the presigned steps", async () => {
    const report = await explore(project, "swallow");
    expect(found(report)).toEqual(["lost-write POST /photos [files.objects]"]);
    expect([...new Set(cellsOf(report).map(({ route, call }) => `${route} ${call}`))]).toEqual([
      "POST /photos PutObject",
      "DELETE /cover DeleteObject",
    ]);
  });
});

it.skipIf(missing("s3", "postgres"))("only warns of an object that is left over when its row fails", async () => {
  const project = album()
    .edit("firedrill.yaml", "  env:\n", "  env:\n    ALBUM_DB: ${{ db.url }}\n")
    .edit("firedrill.yaml", "dependencies:\n", "dependencies:\n  db: { type: postgres }\n")
    .write({ [DRILL]: "scenarios: [{ name: a, steps: [{ request: POST /photos, expect: { status: 200 } }] }]" });
  expect(found(await explore(project))).toEqual(["partial-write (warning) POST /photos [files.objects]"]);
});

it("audits no empty or malformed answer, which may be an object's content", () => {
  expect(auditRows(s3.faults)).toEqual(["down", "hang", "reject-new", "read-only", "error", "down-at-boot"]);
});
