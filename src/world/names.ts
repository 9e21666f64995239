import { randomUUID } from "node:crypto";
import type { Config } from "../model/config.js";
import { type Span, UsageError } from "../model/errors.js";
import type { Json } from "../model/json.js";
import { renderText, type Scope } from "../model/template.js";

export type Values = Readonly<Record<string, Json>>;

/** The scope of `values` and of `env.X`. A name that has no value is reported at `at`. */
export function scopeOf(values: Values, env: NodeJS.ProcessEnv, at: Span): Scope {
  return (name) => {
    const value = name.startsWith("env.") ? env[name.slice("env.".length)] : values[name];
    if (value !== undefined) return value;
    if (name === "uuid") return randomUUID();
    const next = name.startsWith("env.") ? "Set that variable before running firedrill." : undefined;
    throw new UsageError(`\${{ ${name} }} has no value.`, { at, next });
  };
}

/** Our own environment, without what would tell a service that it is being drilled. */
export function inheritedEnv(): NodeJS.ProcessEnv {
  const tellTale = /^(FIREDRILL_.*|_|npm_lifecycle_.*|npm_command|npm_config_(call|package))$/;
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !tellTale.test(name)));
}

export function serviceEnv({ service }: Config, values: Values): NodeJS.ProcessEnv {
  const scope = scopeOf(values, process.env, service.at);
  const own = Object.entries(service.env).map(([name, text]) => [name, renderText(text, scope)]);
  return { ...inheritedEnv(), PORT: String(values.port), ...Object.fromEntries(own) };
}
