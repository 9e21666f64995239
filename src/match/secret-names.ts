import { snakeCase } from "./words.js";

const SECRET =
  /(^|_)(password|passwd|pwd|passphrase|secret|salt|token|(api|private|secret|signing)_?key)(_(hash|digest))?$/;

/** Whether a field or a column of this name holds a secret. */
export function isSecretName(name: string): boolean {
  return SECRET.test(snakeCase(name));
}
