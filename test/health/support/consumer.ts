/** Never run: it is type-checked against the packed library, with each driver's and framework's own types. */
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import fastify from "fastify";
import { createHealth, mongodbCheck, mysqlCheck, optional, postgresCheck, redisCheck } from "firedrill-health";
import { Hono } from "hono";
import { Redis } from "ioredis";
import { MongoClient } from "mongodb";
import mysql from "mysql2/promise";
import pg from "pg";
import postgres from "postgres";
import { createClient } from "redis";

const url = "";
const ioredis = new Redis(url);
const nodeRedis = createClient({ url });

const health = createHealth({
  checks: {
    pg: postgresCheck({ pool: new pg.Pool(), connect: () => new pg.Client(url) }),
    postgres: postgresCheck({ pool: postgres(url), connect: () => postgres(url) }),
    mysql: mysqlCheck({ pool: mysql.createPool(url), connect: () => mysql.createConnection(url) }),
    ioredis: optional(redisCheck({ client: ioredis, connect: () => ioredis.duplicate() })),
    nodeRedis: redisCheck({ client: nodeRedis, connect: () => nodeRedis.duplicate() }),
    mongodb: mongodbCheck({ client: new MongoClient(url), connect: () => new MongoClient(url) }),
    custom: async (signal) => (await fetch(url, { signal })).ok,
    // @ts-expect-error A client is not a pool.
    wrong: postgresCheck({ pool: ioredis, connect: false }),
  },
  log: (event) => console.log(event.check, event.message, event.status === "pass" || event.reason),
});

createServer((request, response) => health.handle(request, response));
createHttp2Server((request, response) => health.handle(request, response));
fastify().register(health.fastify, { logLevel: "silent" });
new Hono().use(health.hono);
