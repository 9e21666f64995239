/** What is known of the environment before there is a world. */
import { parseTemplate } from "../core/template.js";
import type { Config } from "../model/config.js";

/** Our own environment, without what would tell a service that it is being drilled. */
export function inheritedEnv(): NodeJS.ProcessEnv {
  // The shell's `_` and these variables of npm's hold the command that was run, which is firedrill.
  const tellTale = /^(FIREDRILL_.*|_|npm_lifecycle_.*|npm_command|npm_config_(call|package))$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !tellTale.test(name)));
}

/** The variables of `service.env` that hold no `${{ … }}`, and so are known without a world. */
export function literalEnv({ service }: Config): Record<string, string> {
  return Object.fromEntries(Object.entries(service.env).filter(([, text]) => !text.includes("${{")));
}

/** The text with each `env.X` filled in, if it holds no other name and they are all set. */
function withoutWorld(text: string): string | undefined {
  const parts = parseTemplate(text).map((part) => {
    if (typeof part === "string") return part;
    return part.name.startsWith("env.") ? process.env[part.name.slice("env.".length)] : undefined;
  });
  return parts.includes(undefined) ? undefined : parts.join("");
}

/** Like `literalEnv`, with the variables that pass one of our own on. */
export function givenEnv({ service }: Config): Record<string, string> {
  const entries = Object.entries(service.env).map(([name, text]) => [name, withoutWorld(text)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/** The dependencies that are already running, with their addresses. */
export function runningUrls({ dependencies }: Config): { name: string; type: string; url: string }[] {
  return dependencies.flatMap(({ name, type, url: text, start }) => {
    const url = text === undefined || start !== undefined ? undefined : withoutWorld(text);
    return url === undefined ? [] : { name, type, url };
  });
}
