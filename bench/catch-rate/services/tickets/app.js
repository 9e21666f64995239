// @ts-expect-error Express ships no types; http.js describes the parts in use.
import express from "express";
import { notFound, sendError } from "./http.js";
import { createEvent, listEvents, showEvent } from "./routes/events.js";
import { live, ready } from "./routes/health.js";
import { cancel, pay } from "./routes/payments.js";
import { reserve, showReservation } from "./routes/reservations.js";
import { listTickets } from "./routes/tickets.js";
import { signUp } from "./routes/users.js";

export const app = express();

app.disable("x-powered-by");
app.use(express.json({ limit: "32kb" }));

app.get("/healthz", live);
app.get("/readyz", ready);
app.post("/users", signUp);
app.post("/events", createEvent);
app.get("/events", listEvents);
app.get("/events/:id", showEvent);
app.post("/events/:id/reservations", reserve);
app.get("/reservations/:id", showReservation);
app.post("/reservations/:id/pay", pay);
app.post("/reservations/:id/cancel", cancel);
app.get("/tickets", listTickets);

app.use(() => {
  throw notFound("route");
});
app.use(sendError);
