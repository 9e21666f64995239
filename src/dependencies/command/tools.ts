import { findProgram } from "../../process/programs.js";
import { shellQuote } from "../../util/text.js";

/** By its full path, because the service may run the stand-in with any PATH. */
export function tool(name: string): string {
  return shellQuote(findProgram([name], process.env, ["/bin", "/usr/bin"]) ?? name);
}
