/** The upstream that knows each article's price, in cents. */
import { createServer } from "node:http";

const ANSWERS = new Map([
  ["/health", {}],
  ["/prices/A1", { cents: 1250 }],
  ["/prices/B2", { cents: 400 }],
]);

createServer((request, response) => {
  const answer = ANSWERS.get(request.url ?? "");
  response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(answer ?? {}));
}).listen(Number(process.env.PORT), "127.0.0.1");
