import { type Guess, guess, type ProbeClue } from "../clues.js";

/** The path that a container's health command, such as `curl -f http://localhost:3000/health`, asks for. */
export function probeIn(command: string, from: string): Guess<ProbeClue>[] {
  const path = /(?:localhost|127\.0\.0\.1|0\.0\.0\.0)[^/\s]*(\/[\w./?=&-]*)/.exec(command)?.[1];
  return guess(path === undefined ? undefined : { path }, from);
}
