/** Bodies, headers and streams that have tripped other recorders, from a real server. */
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { describe, expect, it } from "vitest";
import { drill, service } from "../fixtures/projects.js";
import { verdict } from "../support/cli.js";

const PASS = { exitCode: 0, rules: [] };
const MISMATCH = { exitCode: 1, rules: ["mismatch"] };
const FILE = "a.drill.yaml";

const withDrill = (handler: string, ...steps: string[]) => service(handler, { files: { [FILE]: drill(...steps) } });

describe.concurrent("a recording pins", () => {
  const coded = (coding: string, compress: string) =>
    `json(zlib.${compress}('{"word":"before"}'), 200, { "content-encoding": "${coding}" })`;
  const typed = (type: string, hex: string) => `json(Buffer.from("${hex}", "hex"), 200, { "content-type": "${type}" })`;
  const cookies = `json({}, 200, { "set-cookie": ["a=1; Expires=Wed, 02 Jan 2030 03:04:05 GMT; HttpOnly", "b=2"] })`;

  it.each([
    ["what gzip holds", coded("gzip", "gzipSync"), "word: before", "before", "after"],
    ["what brotli holds", coded("br", "brotliCompressSync"), "word: before", "before", "after"],
    ["what raw deflate holds", coded("deflate", "deflateRawSync"), "word: before", "before", "after"],
    ["the bytes of an unknown coding", coded("unheard-of", "deflateSync"), "sha256:", "before", "after"],
    ["each byte of an image", typed("image/png", "89504e4700fffe"), "sha256:", "fffe", "fffd"],
    ["text in its own charset", typed("text/plain; charset=iso-8859-1", "636166e9"), "text: café", "66e9", "66e8"],
    ["control characters", typed("text/plain", "41010d0a"), String.raw`"A\u0001\r\n"`, "41010d0a", "41010a"],
    ["every digit of a long number", `json('{"n":9007199254740993}')`, 'n": 9007199254740993', "0993", "0992"],
    ["each of two cookies", cookies, "Expires=${{ any.timestamp }}; HttpOnly", ', "b=2"', ""],
    ["a cookie's attributes", cookies, "b=${{ any.string }}", "; HttpOnly", ""],
    ["a redirect itself", `json({}, 302, { location: "/me" })`, "location: /me", "/me", "/you"],
  ])("%s", async (_, handler, written, from, to) => {
    const project = withDrill(handler, "request: GET /");
    expect(verdict(await project.report(["record"]))).toEqual(PASS);
    expect(project.read(FILE)).toContain(written);
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
    expect(verdict(await project.edit("server.js", from, to).report(["verify"]))).toEqual(MISMATCH);
  });
});

it("takes a switch of protocols for an answer, and not for a timeout", async () => {
  const project = withDrill(
    'response.writeHead(101, { connection: "upgrade", upgrade: "websocket" }).end()',
    "request: GET /, headers: { connection: upgrade, upgrade: websocket }, expect: { status: 101 }",
  );
  expect(verdict(await project.report(["verify"]))).toEqual(PASS);
});

describe.concurrent("a defective body is named", () => {
  it.each([
    [`json("not gzip", 200, { "content-encoding": "gzip" })`, "a corrupt gzip stream"],
    [`json('{"qty":1,"qty":2}')`, 'the duplicate key "qty"'],
    [`json('{"qty":')`, "not the JSON that its content type says"],
    [`response.write("half"); await sleep(20); request.socket.destroy()`, "truncated after 4 bytes"],
    [`response.end(Buffer.alloc(17 << 20))`, "larger than the limit of 16 MiB"],
    [
      `json(zlib.gzipSync(Buffer.alloc(17 << 20)), 200, { "content-encoding": "gzip" })`,
      "larger than the limit of 16 MiB",
    ],
    [`json("[".repeat(5000) + "]".repeat(5000))`, "nested deeper than the limit of 100 levels"],
  ])("%s", async (handler, defect) => {
    const report = await withDrill(handler, "request: GET /, expect: { status: 200 }").report(["verify"]);
    expect(verdict(report)).toEqual(MISMATCH);
    expect(report.findings[0]).toMatchObject({
      file: FILE,
      line: 5,
      diff: expect.arrayContaining([expect.stringContaining(defect)]),
    });
  });
});

describe.concurrent("a body too large for the main thread", () => {
  const prelude = `const rows = Array.from({ length: 400 }, (_, id) => ({ id, key: crypto.randomUUID() })).sort(() => Math.random() - 0.5);
    const page = '{"next":9007199254740993,"rows":' + JSON.stringify(rows) + "}";`;

  it("is recorded and compared in any order, also from a few compressed bytes", async () => {
    const project = service(
      `if (request.url === "/rows") return json(page);
       json(zlib.gzipSync(JSON.stringify({ word: "before", padding: " ".repeat(50_000) })), 200, { "content-encoding": "gzip" })`,
      {
        prelude,
        files: {
          [FILE]: drill(
            "request: GET /rows, unordered: [$.rows], expect: { eventually: 60s }",
            "request: GET /, expect: { json: { word: before } }",
          ),
        },
      },
    );
    expect(verdict(await project.report(["record"]))).toEqual(PASS);
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
    project.edit("server.js", "0993", "0992").edit("server.js", "({ id,", "({ id: id || -1,");
    const { findings } = await project.report(["verify"]);
    expect(findings).toMatchObject([{ message: "GET /rows differs in $.next and $.rows." }]);
  });

  it("is captured from and sent back with every digit", async () => {
    const steps = [
      "request: GET /, expect: { json: { next: 9007199254740993 } }, capture: { page: $ }",
      'request: POST /, json: "${{ vars.page }}", expect: { json: { same: true } }',
    ];
    const handler = 'json(request.method === "GET" ? page : { same: (await text(request)) === page })';
    const project = service(handler, { prelude, files: { [FILE]: drill(...steps) } });
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("still has its defects, its secrets and its step's mistakes found", async () => {
    const project = service(`json(page.replace("{", '{"next":"' + process.env.KEY + '",'))`, {
      prelude,
      config: "  env: { KEY: fake-key-1234 }\nsecrets: [KEY]",
      files: { [FILE]: drill("request: GET /, expect: { contains: rows }") },
    });
    expect(verdict(await project.report(["verify"]))).toEqual({ exitCode: 1, rules: ["mismatch", "secret-leak"] });
    const { error } = await project.edit(FILE, "rows", '"${{ env.NOT_SET }}"').report(["verify"]);
    expect(error).toMatchObject({ message: "${{ env.NOT_SET }} has no value.", file: FILE, line: 5 });
  });
});

describe.concurrent("requests", () => {
  const echo = `json({ url: request.url, type: request.headers["content-type"] ?? null, body: await text(request) })`;

  it("are sent as written, in every kind of body", async () => {
    const project = withDrill(
      echo,
      `request: post /, body: '{"qty":1,"qty":2}', expect: { json: { body: '{"qty":1,"qty":2}' } }`,
      `request: POST /, json: { id: 9007199254740993 }, expect: { json: { body: '{"id":9007199254740993}' } }`,
      `request: POST /, form: { a: "x&y", b: [1.10, 2] }, expect: { json: { body: "a=x%26y&b=1.10&b=2" } }`,
      `request: PUT /, file: note.txt, expect: { json: { body: a note, type: application/octet-stream } }`,
      `request: POST /, multipart: { doc: { file: note.txt }, by: me }, expect: { contains: [note.txt, a note, me] }`,
      `request: "GET /café au lait", expect: { json: { url: /caf%C3%A9%20au%20lait } }`,
    ).write({ "note.txt": "a note" });
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("carry captures with their digits and type, and as one piece of a path", async () => {
    const project = withDrill(
      `if (request.url === "/") return json('{"id":9007199254740993,"name":"a/b?c"}', 200, { location: "/next?x=1" }); ${echo}`,
      `request: GET /, expect: { status: 200 }, capture: { id: $.id, name: $.name, next: "header:Location" }`,
      `request: "POST /x/\${{ vars.name }}", json: ["\${{ vars.id }}"], expect: { json: { url: /x/a%2Fb%3Fc, body: "[9007199254740993]" } }`,
      `request: "GET \${{ vars.next }}", expect: { json: { url: "/next?x=1" } }`,
    );
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("send back a form's hidden field, also from an imported visit", async () => {
    const project = service(
      `if (request.method === "POST") return json({}, new URLSearchParams(await text(request)).get("csrf") === token ? 200 : 403);
       json('<form><input data-name="x" value="' + token.replace("+", "&#43;") + '" name=csrf type="hidden"></form>', 200, { "content-type": "text/html" })`,
      { prelude: 'const token = "a+" + crypto.randomUUID();' },
    );
    const entry = (method: string, text: string, postData?: object) => ({
      request: { method, url: "http://127.0.0.1:1/form", headers: [], postData },
      response: {
        status: 200,
        headers: [{ name: "content-type", value: "text/html" }],
        content: { mimeType: "text/html", text },
      },
    });
    const sent = { mimeType: "application/x-www-form-urlencoded", text: "csrf=0123456789abcdef0123" };
    const entries = [entry("GET", '<input name="csrf" value="0123456789abcdef0123">'), entry("POST", "done", sent)];
    project.write({ "visit.har": JSON.stringify({ log: { entries } }) });
    expect(verdict(await project.report(["import", "visit.har", "--out", FILE]))).toEqual(PASS);
    expect(project.read(FILE)).toContain("field:csrf");
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("fail where a capture finds nothing", async () => {
    const report = await withDrill("json({})", "request: GET /, expect: { status: 200 }, capture: { id: $.id }").report(
      ["verify"],
    );
    expect(report.findings).toMatchObject([
      { rule: "mismatch", diff: ["- capture id: a value at $.id", "+ capture id: (missing)"] },
    ]);
  });

  it("keep cookies from every hop, within their scenario only", async () => {
    const project = withDrill(
      `if (request.url === "/login") return json({}, 302, { location: "/me", "set-cookie": "sid=abc" });
       json({ cookie: request.headers.cookie ?? null })`,
      `request: POST /login, follow: true, expect: { json: { cookie: sid=abc } }, capture: { sid: "cookie:sid" }`,
      `request: GET /me, expect: { json: { cookie: "sid=\${{ vars.sid }}" } }`,
    );
    project.write({
      [FILE]: `${project.read(FILE)}  - { name: two, steps: [{ request: GET /me, expect: { json: { cookie: null } } }] }\n`,
    });
    expect(verdict(await project.report(["verify"]))).toEqual(PASS);
  });

  it("never follow a redirect to another origin", async () => {
    let visits = 0;
    const other = createServer((_, response) => response.end(String(++visits)));
    await new Promise<void>((listening) => other.listen(0, "127.0.0.1", listening));
    const report = await withDrill(
      `json({}, 307, { location: "http://127.0.0.1:${(other.address() as AddressInfo).port}/" })`,
      "request: GET /, follow: true, headers: { authorization: Bearer fake-1 }, expect: { status: 307 }",
    ).report(["verify"]);
    other.close();
    expect([verdict(report), visits]).toEqual([PASS, 0]);
    expect(JSON.stringify(report)).not.toContain("fake-1");
  });

  it("end on an endless stream: after so many events, or at the deadline", async () => {
    const project = withDrill(
      `response.writeHead(200, { "content-type": request.url === "/plain" ? "text/plain" : "text/event-stream" });
       for (;;) { response.write("data: tick\\n\\n"); await sleep(20); }`,
      String.raw`request: GET /, events: 2, recorded: { status: 200, text: "data: tick\n\ndata: tick\n\n" }`,
      "request: GET /, timeout: 2s, expect: { contains: tick }",
      "request: GET /plain, timeout: 300ms, expect: { status: 200 }",
    );
    const { findings } = await project.report(["verify"]);
    expect(findings).toMatchObject([{ rule: "mismatch", line: 7, message: expect.stringContaining("no answer in") }]);
  });

  it("tell the service nothing of firedrill", async () => {
    const project = withDrill(
      `const own = Object.entries(process.env).filter(([name]) => !/^(PATH|(OLD)?PWD|INIT_CWD|npm_.*)$/.test(name));
       json({ told: JSON.stringify([request.headers, own, process.env.npm_lifecycle_script]).match(/\\w*firedrill/i) })`,
      "request: GET /, expect: { json: { told: null } }",
    );
    const report = await project.report(["verify"], { FIREDRILL_DEBUG: "1", npm_lifecycle_script: "firedrill verify" });
    expect(verdict(report)).toEqual(PASS);
  });
});
