/** A shop with a page, accounts and random ids. It refuses whatever is replayed with yesterday's values. */
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";

const PAGE = `<!doctype html><title>Shop</title><link rel="stylesheet" href="/shop.css"><img src="/logo" alt="">
<form method="post" action="/signup"><input name="name"><input name="password" type="password"><button>Join</button></form>`;

const ACCOUNT = `<!doctype html><title>Account</title><button>Buy</button><output></output><script src="/shop.js"></script>`;

const SCRIPT = `document.querySelector("button").onclick = async () => {
  const { token } = await (await fetch("/token", { method: "POST" })).json();
  const headers = { authorization: "Bearer " + token };
  const post = { method: "POST", headers: { ...headers, "content-type": "application/json" }, body: '{"sku":"A1"}' };
  const { id } = await (await fetch("/orders", post)).json();
  const body = new FormData();
  body.set("photo", new Blob([new Uint8Array([137, 80, 0, 255])], { type: "image/png" }), "my photo.png");
  await fetch("/orders/" + id + "/photo", { method: "POST", headers, body });
  await new Promise((resolve) => { const news = new EventSource("/news"); news.onmessage = () => resolve(news.close()); });
  const order = await (await fetch("/orders/" + id, { headers })).json();
  document.querySelector("output").textContent = order.sku + " with photo " + order.photo;
};`;

const accounts = new Map();
const tokens = new Set([process.env.SHOP_KEY ?? "fake-partner-key-77"]);
const orders = new Map();

createServer(async (request, response) => {
  const body = await buffer(request);
  const route = `${request.method} ${request.url}`;
  const text = (type, content) => response.writeHead(200, { "content-type": type }).end(content);
  const json = (status, value) =>
    response
      .writeHead(status, { "content-type": "application/json", "content-encoding": "gzip" })
      .end(gzipSync(JSON.stringify(value)));
  const account = accounts.get(/sid=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
  const token = request.headers.authorization?.replace("Bearer ", "");

  if (route === "GET /") return text("text/html", PAGE);
  if (route === "GET /shop.js") return text("text/javascript", SCRIPT);
  if (route === "GET /news")
    return response.writeHead(200, { "content-type": "text/event-stream" }).write("data: hi\n\n");
  if (route === "GET /broken") return response.destroy();
  if (route === "POST /signup") {
    const [sid, id] = [randomUUID(), randomUUID()];
    accounts.set(sid, id);
    const location = `http://${request.headers.host}/accounts/${id}`;
    return response.writeHead(303, { location, "set-cookie": `sid=${sid}; HttpOnly` }).end();
  }
  if (route === `GET /accounts/${account}` && account) return text("text/html", ACCOUNT);
  if (route === "POST /token" && account) {
    const issued = randomUUID().replaceAll("-", "");
    tokens.add(issued);
    return json(200, { token: issued });
  }

  if (!tokens.has(token)) return json(401, { error: "Log in first." });
  if (route === "GET /me") return json(200, { key: token, greeting: `Hello, ${token}` });
  if (route === "POST /orders") {
    const order = { id: randomUUID(), sku: JSON.parse(body).sku, photo: false };
    orders.set(order.id, order);
    return json(201, order);
  }
  const order = orders.get(request.url.split("/")[2]);
  if (!order) return json(404, { error: "There is no such order." });
  if (request.method === "POST") order.photo = body.includes(Buffer.from([137, 80, 0, 255]));
  json(200, order);
}).listen(process.env.PORT, "127.0.0.1");
