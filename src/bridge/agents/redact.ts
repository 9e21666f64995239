import { stripVTControlCharacters } from "node:util";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL/i;
const SECRET_SHAPE =
  /\b(sk-[\w-]{16,}|AIza[\w-]{20,}|eyJ[\w.-]{20,})|(?<=\bBearer )[\w.~+/=-]{8,}|(?<=:\/\/)[^\s/@]+(?=@)/g;
const STACK_FRAME = /^[ \t]+at .*\n?/gm;
/** A shorter value, such as "true", is a switch, and would blank ordinary words. */
const SHORTEST_SECRET = 8;

/** An agent's message, fit to show: no credentials, colour codes or stack frames. */
export function redact(message: string, token: string): string {
  const variables = Object.entries(process.env).filter(([name]) => SECRET_NAME.test(name));
  const secrets = [token, ...variables.map(([, value = ""]) => value)].filter(
    ({ length }) => length >= SHORTEST_SECRET,
  );
  return secrets
    .reduce((text, secret) => text.replaceAll(secret, "[redacted]"), stripVTControlCharacters(message))
    .replace(SECRET_SHAPE, "[redacted]")
    .replace(STACK_FRAME, "")
    .trim();
}
