/** Reads the values of flags. Commander names the flag in an `InvalidArgumentError`. */

import { InvalidArgumentError } from "commander";
import { UsageError } from "../core/errors.js";
import type { VerifyOptions } from "../run/options.js";
import { parseDuration } from "../util/duration.js";

export function readCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a whole number, 1 or more.");
  return Number(text);
}

export function readShard(text: string): VerifyOptions["shard"] {
  const [, index, count] = /^(\d+)\/(\d+)$/.exec(text) ?? [];
  if (!index || !count) throw new InvalidArgumentError("Write it as 1/3.");
  return { index: Number(index), count: Number(count) };
}

/** Reads `a,b`, and adds to what the flag was given before. */
export function readList(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(",").map((item) => item.trim())].filter(Boolean);
}

export function readPort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("It must be from 0 to 65535.");
  return Number(text);
}

/** In milliseconds. `example` is a value that suits the flag. */
export function readDuration(flag: string, text: string, example: string): number {
  const ms = parseDuration(text);
  if (ms) return ms;
  throw new UsageError(`${flag} must be a duration above zero with a unit, such as ${example}, not "${text}".`);
}
