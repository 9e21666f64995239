import { createServer } from "node:http";

const server = createServer((request, response) => {
  const id = Number(request.url?.split("/").at(-1));
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ id, name: "item" }));
});
server.listen(Number(process.env.PORT), "127.0.0.1");
