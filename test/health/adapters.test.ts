import "reflect-metadata";
import { once } from "node:events";
import { createServer } from "node:http";
import { createAdaptorServer } from "@hono/node-server";
import { Controller, Get, Module } from "@nestjs/common";
import { NestFactory } from "@nestjs/core";
import express from "express";
import fastify from "fastify";
import { Hono } from "hono";
import Koa from "koa";
import { describe, expect, it, onTestFinished } from "vitest";
import { createHealth } from "../../src/health/index.js";

/** Each returns a server with the probes, and an app that answers "app" on /orders and 404 elsewhere. */
const SERVERS = {
  "node:http": (health) =>
    createServer((request, response) => {
      if (health.handle(request, response)) return;
      response.writeHead(request.url === "/orders" ? 200 : 404).end("app");
    }),
  Express: (health) =>
    createServer(
      express()
        .use(health.express)
        .get("/orders", (_, response) => response.send("app")),
    ),
  async Fastify(health) {
    const app = fastify().register(health.fastify);
    await app.get("/orders", async () => "app").ready();
    return app.server;
  },
  Koa(health) {
    const app = new Koa().use(health.koa).use((context) => {
      if (context.path === "/orders") context.body = "app";
    });
    return createServer(app.callback());
  },
  Hono(health) {
    const app = new Hono().use(health.hono).get("/orders", (context) => context.text("app"));
    return createAdaptorServer({ fetch: app.fetch, overrideGlobalObjects: false });
  },
  fetch: (health) =>
    createAdaptorServer({
      overrideGlobalObjects: false,
      fetch: async (request) =>
        (await health.fetch(request)) ?? new Response("app", { status: request.url.endsWith("/orders") ? 200 : 404 }),
    }),
  async Nest(health) {
    class Orders {
      list() {
        return "app";
      }
    }
    class App {}
    Get()(Orders.prototype, "list", Object.getOwnPropertyDescriptor(Orders.prototype, "list"));
    Controller("orders")(Orders);
    Module({ controllers: [Orders] })(App);
    const app = await NestFactory.create(App, { logger: false });
    await app.use(health.express).init();
    return app.getHttpServer();
  },
};

describe.each(Object.entries(SERVERS))("%s", (_, makeServer) => {
  async function serve(options) {
    const health = createHealth({ log() {}, ...options });
    const server = await makeServer(health);
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    async function send(path, method = "GET") {
      const response = await fetch(`http://127.0.0.1:${server.address().port}${path}`, { method });
      return { status: response.status, body: await response.text(), headers: Object.fromEntries(response.headers) };
    }
    return { health, send };
  }

  it("answers ready with 200 or 503, to GET and HEAD, with or without a query", async () => {
    let up = true;
    const { send } = await serve({ checks: { café: () => up } });
    const headers = { "content-type": "application/json; charset=utf-8", "cache-control": "no-store" };
    const passing = '{"status":"pass","checks":{"café":{"status":"pass"}}}';
    expect(await send("/health/ready")).toMatchObject({ status: 200, body: passing, headers });
    expect(await send("/health/ready", "HEAD")).toMatchObject({ status: 200, body: "", headers });
    up = false;
    const failing = '{"status":"fail","checks":{"café":{"status":"fail","reason":"error"}}}';
    expect(await send("/health/ready?x=1")).toMatchObject({ status: 503, body: failing, headers });
    expect(await send("/health/ready?x=1", "HEAD")).toMatchObject({ status: 503, body: "", headers });
  });

  it("answers live without running a check, also while draining", async () => {
    let calls = 0;
    const { health, send } = await serve({ checks: { db: () => calls++ } });
    const live = { status: 200, body: '{"status":"pass","checks":{}}' };
    expect(await send("/health/live")).toMatchObject(live);
    await health.drain();
    expect(await send("/health/live")).toMatchObject(live);
    expect(await send("/health/ready")).toMatchObject({ status: 503, body: expect.stringContaining("draining") });
    expect(calls).toBe(0);
  });

  it("serves other paths when told to, and leaves the rest to the app", async () => {
    const { send } = await serve({ checks: {}, paths: { ready: "/readyz" } });
    expect(await send("/readyz")).toMatchObject({ status: 200 });
    expect(await send("/orders")).toMatchObject({ status: 200, body: "app" });
    for (const path of ["/health/ready", "/readyz/more"]) expect(await send(path)).toMatchObject({ status: 404 });
    expect(await send("/readyz", "POST")).toMatchObject({ status: 404 });
  });
});
