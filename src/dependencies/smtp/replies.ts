export interface Reply {
  code: number;
  /** Every line of it, with one character for each byte. */
  text: string;
}

export const LOCAL_ERROR: Reply = { code: 451, text: "451 4.3.0 Local error in processing, try again later\r\n" };

/** Each line but the last has a dash after its code. */
const REPLY = /^(?:\d{3}-[^\n]*\n)*(\d{3})(?: [^\n]*|\r)?\n/;

/** The reply that the text begins with, once all of it is there. */
export function firstReply(text: string): Reply | undefined {
  const match = REPLY.exec(text);
  return match ? { code: Number(match[1]), text: match[0] } : undefined;
}

/** An answer to `EHLO` that no longer offers these extensions. */
export function withoutExtensions({ code, text }: Reply, extensions: string[]): Reply {
  const lines = text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.slice(4))
    .filter((line, index) => index === 0 || !extensions.includes(line.trim().toUpperCase()));
  return {
    code,
    text: lines.map((line, index) => `${code}${index < lines.length - 1 ? "-" : " "}${line}\r\n`).join(""),
  };
}
