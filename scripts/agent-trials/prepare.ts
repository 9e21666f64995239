import { install, type Program } from "./install.js";
import { isIsolated, rerunIsolated } from "./namespace.js";

/**
 * The programs that the command line names, or else all the `choices`. It returns only inside the namespace: outside, it
 * installs them, runs the script again in there, and exits.
 */
export function preparePrograms<Name extends Program>(choices: Record<Name, unknown>): Name[] {
  const asked = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(choices);
  const programs = asked.filter((name): name is Name => Object.hasOwn(choices, name));
  if (programs.length < asked.length) {
    console.error(`Choose from: ${Object.keys(choices).join(", ")}.`);
    process.exit(2);
  }
  if (isIsolated()) return programs;
  for (const program of programs) install(program);
  process.exit(rerunIsolated());
}
