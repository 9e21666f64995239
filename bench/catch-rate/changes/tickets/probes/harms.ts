import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { must } from "../shop.js";

export const harms: Record<string, Harm> = {
  async "readiness-remembered"(rig): Promise<void> {
    const app = await rig.deploy();
    await must(app.send("GET /readyz"));
    rig.db.set("down");
    assert.equal((await app.send("GET /readyz")).status, 503, "ready without a database");
  },
  async "liveness-asks-database"(rig): Promise<void> {
    const app = await rig.deploy();
    rig.db.set("down");
    assert.equal((await app.send("GET /healthz")).status, 200, "a running process is reported dead");
  },
};
