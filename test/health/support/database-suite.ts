import { expect, it, onTestFinished } from "vitest";
import { eventually, fail, movableClock, PASS, PATIENT, prober } from "./probing.js";
import { startRelay } from "./relay.js";
import { PASSWORD } from "./servers.js";

/**
 * What every database check must do, with every driver. `driver.open(url)` gives `{ check(options), use, close }`:
 * a check on a new pool, a query as the app would send it, and the pool's end.
 * Returns the set-up function, for the cases that only one database has.
 */
export function databaseSuite(server, driver) {
  // Some drivers retry in silence, or drop what the server said.
  const reasons = { down: "unreachable", full: "connection-limit", ...driver.reasons };

  async function setUp({ timeout = PATIENT, ...options } = {}) {
    const advance = movableClock();
    const relay = await startRelay(server().port);
    const app = await driver.open(server().url(relay.port));
    onTestFinished(async () => {
      relay.down();
      await app.close();
    });
    const probe = prober(app.check(options), timeout);
    /** A probe one second later, when a new connection is due. */
    const nextProbe = () => {
      advance(1000);
      return probe();
    };
    /** Puts the server into a state until the returned function is called, or the test ends. */
    async function enter([on, off]) {
      await server().admin(on);
      let left: Promise<unknown> | undefined;
      const leave = () => (left ??= server().admin(off));
      onTestFinished(leave);
      return leave;
    }
    return { relay, app, probe, nextProbe, enter };
  }

  it("passes from cold, and leaves no connection behind", async () => {
    const { relay, app, nextProbe } = await setUp();
    expect(await nextProbe()).toEqual(PASS);
    const opened = relay.opened();
    for (let i = 0; i < 6; i++) expect(await nextProbe()).toEqual(PASS);
    expect(relay.opened() - opened).toBeGreaterThanOrEqual(6);
    await app.close();
    await eventually(relay.open).toBe(0);
  });

  it("shares one new connection among 1,000 concurrent probes", async () => {
    const { relay, app, probe } = await setUp();
    await app.use();
    const before = relay.opened();
    const results = await Promise.all(Array.from({ length: 1000 }, probe));
    expect(results).toEqual(Array(1000).fill(PASS));
    expect(relay.opened() - before).toBeLessThanOrEqual(2);
  });

  it("fails while the server is down, and recovers", async () => {
    const { relay, nextProbe } = await setUp({ timeout: reasons.down === "timeout" ? 750 : PATIENT });
    await eventually(nextProbe).toEqual(PASS);
    relay.down();
    expect(await nextProbe()).toEqual(fail(reasons.down));
    await relay.heal();
    await eventually(nextProbe).toEqual(PASS);
  });

  it("times out on a hung server without piling up connections, and recovers", async () => {
    const { relay, probe, nextProbe } = await setUp({ timeout: 400 });
    await eventually(nextProbe).toEqual(PASS);
    relay.hang();
    expect(await probe()).toEqual(fail("timeout"));
    for (let i = 0; i < 5; i++) expect(await nextProbe()).toEqual(fail("timeout"));
    await eventually(relay.open).toBeLessThanOrEqual(driver.openWhileHung);
    await relay.heal();
    await eventually(nextProbe).toEqual(PASS);
  });

  it("recovers from pooled connections that died unannounced", async () => {
    const { relay, app, nextProbe } = await setUp();
    await Promise.all([app.use(), app.use(), app.use()]);
    relay.goStale();
    if (driver.skipsStale) expect(await nextProbe()).toEqual(PASS);
    else await eventually(nextProbe).toEqual(PASS);
  });

  it("fails on a read-only server, unless it need not be writable", async () => {
    const { app, nextProbe, enter } = await setUp();
    expect(await nextProbe()).toEqual(PASS);
    const leave = await enter(driver.readOnly);
    await eventually(nextProbe).toEqual(fail("read-only"));
    expect(await prober(app.check({ writable: false }))()).toEqual(PASS);
    await leave();
    await eventually(nextProbe).toEqual(PASS);
  });

  if (driver.full) {
    it("fails at the connection limit, which the pool alone does not notice", async () => {
      const { app, nextProbe, enter } = await setUp({ timeout: reasons.full === "timeout" ? 750 : PATIENT });
      await eventually(nextProbe).toEqual(PASS);
      const leave = await enter(driver.full);
      expect(await nextProbe()).toEqual(fail(reasons.full));
      expect(await prober(app.check({ connect: false }))()).toEqual(PASS);
      await leave();
      await eventually(nextProbe).toEqual(PASS);
    });
  }

  if (driver.connect) {
    it("fails when the password no longer works for new connections", async () => {
      const wrong = server().url(server().port).replace(PASSWORD, "wrong");
      const { probe } = await setUp({ connect: () => driver.connect(wrong) });
      expect(await probe()).toEqual(fail("denied"));
    });
  }

  return setUp;
}

/** Drivers differ on whether a pool may be ended twice. */
export function onlyOnce(action) {
  let result: unknown;
  return () => (result ??= Promise.resolve(action()));
}
