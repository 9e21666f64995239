/** Its own indicators with their default timeouts. Decorators are called by hand, so that no compiler is needed. */
import { createApp, DATABASE_URL, PORT, PRICING_URL, peer, REDIS_URL } from "./app.js";

peer("reflect-metadata");
const { Controller, Get, Module } = peer("@nestjs/common");
const { NestFactory } = peer("@nestjs/core");
const { Transport } = peer("@nestjs/microservices");
const { getDataSourceToken, TypeOrmModule } = peer("@nestjs/typeorm");
const terminus = peer("@nestjs/terminus");

const { hostname: host, port, password } = new URL(REDIS_URL);
const redis = { transport: Transport.REDIS, options: { host, port: Number(port), password } };

class HealthController {
  live() {
    return health.check([]);
  }
  ready() {
    return health.check([
      () => database.pingCheck("db"),
      () => microservice.pingCheck("cache", redis),
      () => http.pingCheck("pricing", PRICING_URL),
    ]);
  }
}
for (const probe of ["live", "ready"]) {
  const method = [
    HealthController.prototype,
    probe,
    Object.getOwnPropertyDescriptor(HealthController.prototype, probe),
  ];
  Get(probe)(...method);
  terminus.HealthCheck()(...method);
}
Controller("health")(HealthController);

class App {}
Module({
  imports: [TypeOrmModule.forRoot({ type: "postgres", url: DATABASE_URL }), terminus.TerminusModule],
  controllers: [HealthController],
})(App);

const nest = await NestFactory.create(App, { logger: ["error"] });
const health = nest.get(terminus.HealthCheckService);
const database = await nest.resolve(terminus.TypeOrmHealthIndicator);
const microservice = await nest.resolve(terminus.MicroserviceHealthIndicator);
const http = await nest.resolve(terminus.FetchHealthIndicator);

nest.getHttpAdapter().all(["/orders", "/visits", "/price"], createApp(nest.get(getDataSourceToken())));
await nest.listen(Number(PORT), "127.0.0.1");
