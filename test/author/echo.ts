/** Sends a script's requests twice to one server, with the real curl and as an imported drill, and keeps what arrived. */
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { Sandbox } from "../support/cli.js";

/** The host that the scripts are written for. It is replaced by the echo server's. */
export const HOST = "127.0.0.1:3000";

/** Each client has its own way to carry a request. */
const FRAMING = ["connection", "content-length", "transfer-encoding", "expect"];

const upperEscapes = (text: string) => text.replace(/%[\da-f]{2}/gi, (code) => code.toUpperCase());

/** The bytes, but for a form's boundary and its choice of escapes, and the white space of JSON. */
function bodyOf(bytes: Buffer, type: string, isSigned: boolean) {
  const text = bytes.toString("latin1");
  const boundary = /boundary=(.*)/.exec(type)?.[1];
  if (boundary) return text.replaceAll(boundary, "BOUNDARY");
  if (isSigned) return text;
  if (/json/.test(type)) return text.replace(/("(?:[^"\\]|\\.)*")|\s+/g, "$1");
  if (!/urlencoded/.test(type) || /^[{<]/.test(text)) return text;
  const decode = (part: string) =>
    part.replace(/\+|%([\da-f]{2})/gi, (_, hex) => (hex ? String.fromCharCode(Number.parseInt(hex, 16)) : " "));
  return text.split("&").map((pair) => pair.split(/=(.*)/s, 2).map(decode));
}

async function describe(request: IncomingMessage) {
  const type = request.headers["content-type"] ?? "";
  const headers = Object.entries(request.headers)
    .filter(
      ([name, value]) => !FRAMING.includes(name) && !(name === "user-agent" && /^(curl\/|node$)/.test(`${value}`)),
    )
    .map(([name, value]) => [name, String(value).replace(/boundary=.*/, "boundary=")]);
  return {
    method: request.method,
    target: upperEscapes(request.url ?? ""),
    headers: Object.fromEntries(headers),
    body: bodyOf(await buffer(request), type, "x-signature" in request.headers),
  };
}

export interface Trial {
  /** What is imported. */
  source: string;
  /** What bash runs, if the source is for another shell. */
  forBash?: string;
  files?: Record<string, string | Buffer>;
  /** For curl and for the drill. */
  env?: Record<string, string>;
}

export async function sendBothWays({ source, forBash = source, files, env }: Trial) {
  const arrived: Awaited<ReturnType<typeof describe>>[] = [];
  const server = createServer(async (request, response) => {
    arrived.push(await describe(request));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ id: arrived.length, data: { items: [{ slug: `s-${arrived.length}` }] } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const sandbox = new Sandbox({
    "firedrill.yaml": "version: 1\nservice:\n  start: node server.js\n",
    source: source.replaceAll(HOST, host),
    ...files,
  });

  // Before bash runs, since the script may write files that the import must not lean on.
  const imported = await sandbox.report(["import", "--no-record", "source"]);
  expect(imported.error).toBeNull();
  const drill = sandbox.read("imported.drill.yaml");
  sandbox.edit("imported.drill.yaml", /- request:/g, "- expect: { status: 200 }\n        request:");
  const replayed = await sandbox.report(["verify", "--url", `http://${host}`], env);
  expect(replayed).toMatchObject({ error: null, findings: [] });
  const byDrill = arrived.splice(0);

  // No proxy and no .curlrc of the user's.
  const bare = { PATH: process.env.PATH, HOME: sandbox.root, LC_ALL: "C.UTF-8", ...env };
  await promisify(execFile)("bash", ["-c", forBash.replaceAll(HOST, host)], { cwd: sandbox.root, env: bare });
  return { byCurl: arrived, byDrill, drill, notes: imported.notes.map(({ message }) => message).slice(0, -1) };
}
