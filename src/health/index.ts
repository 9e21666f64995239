/**
 * Liveness and readiness endpoints that tell the truth under faults. See docs/health.md.
 *
 *     const health = createHealth({
 *       checks: {
 *         db: postgresCheck({ pool, connect: () => new pg.Client(url) }),
 *         cache: optional(redisCheck({ client, connect: () => client.duplicate() })),
 *         pricing: httpCheck(`${pricingUrl}/health`),
 *       },
 *     });
 *     createServer((request, response) => health.handle(request, response) || app(request, response));
 */
export { type Check, type OptionalCheck, optional } from "./check.js";
export { fileCheck } from "./checks/file.js";
export { httpCheck } from "./checks/http.js";
export { mongodbCheck } from "./checks/mongodb.js";
export { mysqlCheck } from "./checks/mysql.js";
export { postgresCheck } from "./checks/postgres.js";
export { redisCheck } from "./checks/redis.js";
export { tcpCheck } from "./checks/tcp.js";
export { createHealth, type Health, type HealthOptions } from "./health.js";
export type { HealthEvent } from "./log.js";
export { HealthError } from "./reason.js";
export type { CheckResult, HealthReport } from "./report.js";
export type { ShutdownOptions } from "./shutdown.js";
