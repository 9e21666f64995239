import { createServer } from "node:http";

createServer((_, response) => response.end("100")).listen(Number(process.env.PORT), "127.0.0.1");
