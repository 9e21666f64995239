import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { Sandbox } from "../support/cli.js";

/** A project around `shop/server.mjs`. */
export class Shop extends Sandbox {
  constructor(files = {}, config = "") {
    super({
      "firedrill.yaml": `version: 1\nservice:\n  start: node server.mjs\n${config}`,
      "server.mjs": readFileSync(join(import.meta.dirname, "shop/server.mjs")),
      ...files,
    });
  }

  get drills() {
    return readdirSync(this.root).filter((file) => file.endsWith(".drill.yaml"));
  }

  scenarios(file) {
    return parse(this.read(file)).scenarios;
  }
}

export const GREEN = { exitCode: 0, findings: [], error: null };
