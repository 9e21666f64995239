import { StartError } from "../../core/errors.js";
import { renderCommand } from "../../core/template.js";
import type { Config } from "../../model/config.js";
import { awaitEnd } from "../../process/child.js";
import type { Isolation } from "../isolation/isolation.js";
import { Launcher } from "../isolation/launcher.js";
import { withheldUrl } from "../isolation/replacements.js";
import { scopeOf } from "../names.js";

const TIMEOUT_MS = 30 * 60_000;

/**
 * Runs before any dependency does. A generator may insist on a variable that holds a store's address, so those lead
 * nowhere. The rest of `service.env` is left out: under `NODE_ENV=production` no build tool would be installed.
 */
export async function runInstall(text: string, { service, dependencies }: Config, isolation: Isolation): Promise<void> {
  const addresses = Object.entries(service.env).flatMap(([variable, value]) =>
    dependencies.filter(({ name }) => value.includes(`${name}.url`)).map(({ type }) => [variable, withheldUrl(type)]),
  );
  const standIns = { fieldsOf: (): undefined => undefined, named: Object.fromEntries(addresses) };
  const launcher = new Launcher(isolation, true);
  try {
    const command = renderCommand(text, scopeOf({}, process.env, service.at));
    const child = await launcher.start({ subject: "The install command", ...command, standIns, isBrief: true });
    const { code, description, log } = await awaitEnd(child, { timeoutMs: TIMEOUT_MS, signal: isolation.signal });
    if (code !== 0) throw new StartError(`\`${text.trim()}\` ${description}.`, { log });
  } finally {
    await launcher.close();
  }
}
