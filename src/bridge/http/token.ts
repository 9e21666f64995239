import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { causeOf } from "../problem.js";
import { SetupError } from "../setup-error.js";

const FITS_A_HEADER = /^[!-~]+$/;

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

export function tokenFile(state: string): string {
  return join(state, "token");
}

/** Makes the state folder, and returns the given token, or else the one kept there, which is made on first use. */
export function loadToken(state: string, given: string | undefined): string {
  let token: string;
  try {
    mkdirSync(state, { recursive: true, mode: 0o700 });
    token = given ?? keptToken(tokenFile(state));
  } catch (error) {
    throw new SetupError(`The state folder ${state} cannot be used (${causeOf(error)}). Choose another.`);
  }
  if (FITS_A_HEADER.test(token)) return token;
  const which = given === undefined ? `The token in ${tokenFile(state)}` : "The token";
  throw new SetupError(`${which} must be printable ASCII with no spaces, and not empty.`);
}

function keptToken(file: string): string {
  const read = (): string => readFileSync(file, "utf8").trim();
  if (existsSync(file)) chmodSync(file, 0o600);
  if (!existsSync(file) || read() === "") writeFileSync(file, `${newSecret()}\n`, { mode: 0o600 });
  return read();
}
