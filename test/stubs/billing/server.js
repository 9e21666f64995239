// A service on Stripe's own SDK, which checks each webhook with its sender's own library.
import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { verify } from "@octokit/webhooks-methods";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";

const { STRIPE_HOST: host, STRIPE_PORT: port, HOOK_SECRET: secret, CHANGES = "" } = process.env;
const stripe = new Stripe("sk_test_made_up", { host, port, protocol: "http", telemetry: false, maxNetworkRetries: 1 });

const standard = (body, headers) => new Webhook(secret).verify(body, headers, { jsonParse: false }) ?? true;
const VERIFIERS = {
  stripe: (body, headers) => stripe.webhooks.constructEvent(body, headers["stripe-signature"], secret, 30),
  github: (body, headers) => verify(secret, body.toString(), headers["x-hub-signature-256"]),
  standard,
  svix: (body, headers) =>
    standard(
      body,
      Object.fromEntries(["id", "timestamp", "signature"].map((it) => [`webhook-${it}`, headers[`svix-${it}`]])),
    ),
  hmac: (body, headers) => headers["x-mac"] === `v=${createHmac("sha512", secret).update(body).digest("base64")}`,
};

const ROUTES = {
  async pay(order) {
    const intent = {
      amount: 1500,
      currency: "eur",
      confirm: true,
      metadata: { order },
      payment_method_types: ["card"],
    };
    return stripe.paymentIntents.create(intent, { idempotencyKey: `order-${order}` });
  },
  status: (id) => stripe.paymentIntents.retrieve(id),
  refund: (id) => stripe.refunds.create({ payment_intent: id }),
  cancel: (id) => stripe.paymentIntents.cancel(id),
  // It shrugs the failure off.
  track: (id) => stripe.customers.del(id).catch(() => ({})),
  async hooks(scheme, request) {
    const { headers } = request;
    if (!(await VERIFIERS[scheme](await buffer(request), headers))) throw new Error("bad signature");
    const id = headers["webhook-id"] ?? headers["svix-id"] ?? headers["x-github-delivery"];
    return { type: headers["content-type"], id, ...(CHANGES.includes("leak") && { debug: secret }) };
  },
};

const server = createServer(async (request, response) => {
  const [, route, argument] = request.url.split("/");
  response.setHeader("content-type", "application/json");
  try {
    response.end(JSON.stringify(await ROUTES[route](argument, request)));
  } catch (error) {
    response.statusCode = route === "hooks" ? 400 : 502;
    response.end(JSON.stringify({ error: error.type ?? "refused" }));
  }
}).listen(process.env.PORT, "127.0.0.1");

process.once("SIGTERM", () => server.close(() => process.exit()));
