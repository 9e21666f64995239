import { randomBytes, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";

/** @type {(length: number, make: (id: number) => object) => string} */
const shuffled = (length, make) => {
  const places = Array.from({ length }, (_, id) => ({ id, place: Math.random() })).sort((a, b) => a.place - b.place);
  return JSON.stringify(places.map(({ id }) => make(id)));
};
/** @type {(length: number) => string} */
const rows = (length) =>
  shuffled(length || 100_000, (id) => ({ id, name: `row ${id}`, price: id / 8, tags: ["a", "b"] }));

/** @type {Record<string, (length: number) => string | Buffer>} */
const BODIES = {
  tick: () => "{}",
  rows,
  gzip: () => gzipSync(rows(0)),
  items: (length) => shuffled(length, (id) => ({ id, name: `item ${id}` })),
  keyed: (length) => shuffled(length, (id) => ({ n: id, k: randomUUID().slice(0, 23) })),
  events: (length) => Array.from({ length }, (_, id) => `id: ${id}\ndata: {"n":${id}}\n\n`).join(""),
  page: (length) =>
    Array.from(
      { length },
      (_, n) => `<a id="${randomBytes(12).toString("base64url")}" href="/${randomUUID()}">${n}</a>\n`,
    ).join(""),
};

/** @type {Record<string, string>} */
const TYPES = { events: "text/event-stream", page: "text/html" };

const server = createServer((request, response) => {
  const [, name = "", length] = String(request.url).split("/");
  const coding = name === "gzip" && { "content-encoding": name };
  request.resume().on("end", () => {
    const body = BODIES[name]?.(Number(length));
    response.writeHead(200, { "content-type": TYPES[name] ?? "application/json", ...coding });
    if (name === "events") for (const event of String(body).split(/(?<=\n\n)/)) response.write(event);
    else setTimeout(() => response.end(body), name === "tick" ? 50 : 0);
  });
});
server.listen(Number(process.env.PORT), "127.0.0.1");
