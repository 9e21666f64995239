/** Calls with each kind of body, to a stub and to a program. */
import { beforeAll, expect, it } from "vitest";
import { Sandbox } from "../support/cli.js";
import { errorsOf, named, notesOf, record, recordings, verify } from "./support.js";

const SERVER = `
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { brotliCompressSync, gzipSync } from "node:zlib";

const amount = process.env.CHANGES === "amounts" ? 9 : 5;
const isRefactored = process.env.CHANGES === "refactor";
const send = (method, path, body, headers) => fetch(process.env.API + path, { method, body, headers });
const routes = {
  "/form": () =>
    send("POST", isRefactored ? "/v1/charges?b=2&api_key=sk_live_1&a=1" : "/v1/charges?a=1&api_key=sk_live_1&b=2",
      new URLSearchParams([["amount", amount], ["metadata[ref]", randomUUID()], ["tag", "é"], ["tag", "b"], ["client_secret", "sk_live_2"]]),
      { "Idempotency-Key": "retry-" + randomUUID(), authorization: "Bearer sk_live_3" }),
  "/multipart": () => {
    const form = new FormData();
    form.set("to", "ada");
    form.set("sheet", new Blob(["total," + amount], { type: "text/csv" }), "a.csv");
    form.set("image", new Blob([Buffer.of(255, 0, amount)]), "a.bin");
    return send("POST", "/upload", form);
  },
  "/compressed": () =>
    send("POST", "/ingest", (isRefactored ? brotliCompressSync : gzipSync)('{"n":900719925474099' + amount + "}"),
      { "content-encoding": isRefactored ? "br" : "gzip", "content-type": "application/json" }),
  "/repeats": async () => {
    for (const body of isRefactored ? ["b", "a"] : ["a", "a", "b", "b" + (amount === 5 ? "" : "2")]) await send("PUT", "/file", body);
  },
  "/long": () => send("POST", "/page", "word ".repeat(400) + amount),
  "/huge": () => send("POST", "/blob", Buffer.alloc(2_000_000)),
  "/mail": async () => execFileSync(process.env.MAIL, ["-t", "--password=sk_live_4"], { input: "To: ada\\n\\nYou owe " + amount + "\\n" }),
};
createServer((request, response) => routes[request.url]().then(() => response.end("done"))).listen(process.env.PORT);
`;

const CONFIG = `service:
  start: node server.js
  detectWithin: 1s
  env: { API: "${named("api.url")}", MAIL: "${named("mail.path")}" }
dependencies:
  api: { type: http, critical: false, stub: [{ request: GET /, json: {} }] }
  mail: { type: command, critical: false, run: ./sendmail }
`;

const ROUTES = ["form", "multipart", "compressed", "repeats", "long", "huge", "mail"];

const sandbox = new Sandbox({
  "server.js": SERVER,
  "firedrill.yaml": CONFIG,
  sendmail: "#!/bin/sh\ncat >/dev/null\n",
  "a.drill.yaml": `scenarios:\n  - name: all\n    steps:\n${ROUTES.map((route) => `      - request: POST /${route}\n`).join("")}`,
});
let notes: string[];

beforeAll(async () => {
  notes = notesOf(await record(sandbox), /body/);
});

it("pins each body as a reader would write it", () => {
  const [text, uuid] = [named("any.string"), named("any.uuid")];
  const digest = expect.stringMatching(/^\(\d+ bytes, sha256 \w+\)$/);
  expect(recordings(sandbox, "a.drill.yaml").map(({ effects }) => effects.api ?? effects.mail)).toEqual([
    [
      {
        request: `POST /v1/charges?a=1&api_key=${text}&b=2`,
        form: { amount: "5", "metadata[ref]": uuid, tag: ["é", "b"], client_secret: text },
        "idempotency-key": `retry-${uuid}`,
      },
    ],
    [
      {
        request: "POST /upload",
        multipart: {
          to: "ada",
          sheet: { filename: "a.csv", type: "text/csv", text: "total,5" },
          image: { filename: "a.bin", type: "application/octet-stream", bytes: digest },
        },
      },
    ],
    [{ request: "POST /ingest", json: { n: expect.any(Number) } }],
    [
      { request: "PUT /file", text: "a" },
      { request: "PUT /file", text: "b" },
    ],
    [{ request: "POST /page", text: digest }],
    [{ request: "POST /blob" }],
    [{ args: ["-t", `--password=${text}`], text: "To: ada\n\nYou owe 5\n" }],
  ]);
  expect(sandbox.read("a.drill.yaml")).toContain("9007199254740995");
  expect(notes).toEqual([expect.stringContaining("api.POST /blob, is checked without its body")]);
});

it("passes the same calls in another order and coding", async () => {
  expect(errorsOf(await verify(sandbox, "refactor"))).toEqual([]);
});

it("stops a changed value in each, and shows no secret", async () => {
  const report = await verify(sandbox, "amounts");
  expect(errorsOf(report).map((message) => message.replace(/^.*?\/(\w+) .*(differs in|an extra) /, "$1 "))).toEqual([
    "form form.amount.",
    "multipart multipart.sheet.text and multipart.image.bytes.",
    "compressed json.n.",
    "repeats PUT /file to api.",
    "long text.",
    "mail text.",
  ]);
  expect(JSON.stringify(report) + sandbox.read("a.drill.yaml")).not.toContain("sk_live");
});
