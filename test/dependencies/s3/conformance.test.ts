import { describe, expect } from "vitest";
import { missing } from "../../support/needs.js";
import { callConformance } from "../calls/conformance.js";
import { conformance } from "../conformance.js";
import { connectS3 } from "./support.js";

const errors = { "reject-new": /Too many connections/, "read-only": /read-only/, error: /Internal Server Error/ };

describe.skipIf(missing("s3"))("a provided bucket", () => {
  conformance({
    entry: { type: "s3" },
    errors,
    async connect(fields) {
      const { get, put, close } = connectS3(fields);
      return { read: () => get("value"), write: (value) => put("value", value), close };
    },
  });
});

describe.skipIf(missing("s3"))("requests to a bucket as calls", () => {
  callConformance({
    entry: { type: "s3" },
    async connect(fields) {
      const { s3, Bucket, get, put, keys, close } = connectS3(fields);
      return {
        add: (item) => put(item, item),
        items: keys,
        clear: async () => Promise.all((await keys()).map((Key) => s3.deleteObject({ Bucket, Key }))),
        blunder: () => get("absent"),
        close,
      };
    },
    isAdd: ({ asked }) => asked.kind === "command" && asked.name === "PutObject",
    asked: { kind: "command", name: "PutObject", args: [expect.stringMatching(/^app-/), "a"], isWrite: true },
    errors: { error: errors.error, reset: /ECONNRESET|socket hang up/ },
    blunderCode: "404",
  });
});
