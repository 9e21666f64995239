/** A queue library needs a store, which no driver or variable of the project may name. */
import type { StoreType } from "../../world/isolation/store-names.js";
import type { Clues, Folder, Variable } from "./clues.js";

interface Queue {
  library: RegExp;
  /** None where the jobs are in the service's own database, or in a broker of its choice. */
  store?: StoreType;
  /** What the library reads unasked. */
  variable?: string;
}

const QUEUES: Queue[] = [
  { library: /^(sidekiq|resque)$/, store: "redis", variable: "REDIS_URL" },
  { library: /^celery$/, store: "redis", variable: "CELERY_BROKER_URL" },
  { library: /^((@nestjs\/)?bull(mq)?|bee-queue|kue|node-resque|(django-|flask-)?rq2?|arq|saq)$/, store: "redis" },
  { library: /^laravel\/horizon$|\/(hibiken\/asynq|gocraft\/work)$/, store: "redis" },
  { library: /^(pg-boss|graphile-worker|good_job|procrastinate)$|\/riverqueue\/river$/, store: "postgres" },
  { library: /^agenda$/, store: "mongodb" },
  { library: /^(dramatiq|huey|solid_queue)$/ },
];

const MANIFEST = /^(package\.json|composer\.json|Gemfile|go\.mod|Pipfile|pyproject\.toml|requirements.*\.txt)$/;
const OTHER_BROKER = /^((py)?amqps?|sqs)$/;

export interface UsedQueue {
  name: string;
  store?: StoreType;
  variable?: string;
}

/** Celery has Redis for a broker only as a rule. */
function hasOtherBroker({ variables, fixed }: Clues): boolean {
  const brokers = variables.filter(({ name }) => name.includes("BROKER"));
  if (brokers.some(({ scheme = "" }) => scheme.startsWith("redis"))) return false;
  return variables.some(({ scheme = "" }) => OTHER_BROKER.test(scheme)) || fixed.some(({ value }) => value === "AMQP");
}

export function queuesOf(clues: Clues): UsedQueue[] {
  return [...new Set(clues.packages)].flatMap((name) => {
    const queue = QUEUES.find(({ library }) => library.test(name));
    if (!queue) return [];
    return name === "celery" && hasOtherBroker(clues)
      ? { name }
      : { name, store: queue.store, variable: queue.variable };
  });
}

/** The clues that the queue libraries add to the others. */
export function impliedByQueues({ files, sources, read }: Folder, clues: Clues): Partial<Clues>[] {
  // Python's own Redis client reads no variable, so the queue's does not stand for it.
  const hasOwnClient = sources.some(
    ({ file, text }) => file.endsWith(".py") && /^\s*(import|from) redis\b/m.test(text),
  );
  return queuesOf(clues).map(({ name, store, variable }) => {
    if (!store) return {};
    const from = files.find((file) => MANIFEST.test(file) && read(file)?.toLowerCase().includes(name)) ?? name;
    const isOpen = name === "celery" && !clues.drivers.some(({ value }) => value === store);
    const doubt = isOpen ? "celery may use another broker, and needs the redis package for this one" : undefined;
    const origin = hasOwnClient ? "example" : "code";
    const variables: Variable[] = variable ? [{ name: variable, from: `${name} itself`, origin, scheme: store }] : [];
    return { drivers: [{ value: store, from, doubt }], servers: [{ value: store, from }], variables };
  });
}
