import assert from "node:assert/strict";
import type { Harm } from "../../../rig/rig.js";
import { need } from "../clinic.js";

export const harms: Record<string, Harm> = {
  "readiness-remembered": async (rig) => {
    const app = await rig.deploy();
    need((await app.send("GET /readyz")).status === 200, "it was never ready");
    rig.db.set("down");
    assert.equal((await app.send("GET /readyz")).status, 503, "it says that it is ready without its database");
  },

  "connect-in-middleware": async (rig) => {
    const app = await rig.deploy();
    rig.db.set("down");
    assert.equal((await app.send("GET /healthz")).status, 200, "liveness fails when only the database is down");
  },
};
