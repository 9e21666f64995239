import { tokenize } from "../../../util/sql/tokens.js";
import { CLIENT, message, SERVER } from "../wire/messages.js";

/** The CopyInResponse that the statement would get, if it is a `COPY … FROM STDIN`. */
function invitation(source: string): Buffer | undefined {
  const codes = /stdin/i.test(source) ? tokenize(source).map(({ code }) => code) : [];
  if (!codes.includes("copy") || !codes.join(" ").includes("from stdin")) return undefined;
  return message(SERVER.copyIn, Buffer.of(codes.includes("binary") ? 1 : 0, 0, 0));
}

/** PGlite cannot wait for input, and dies of a COPY that makes it. So the data is gathered before the COPY is run. */
export class CopyIn {
  /** Set from the statement until its Execute; a simple query is both. */
  #invitation: Buffer | undefined;
  #gathered: Buffer[] | undefined;

  /** What to run now: nothing while a COPY's data is coming in, and all of it at the end. */
  gather(request: Buffer, source: string | undefined, reply: (bytes: Buffer) => void): Buffer | undefined {
    const [type] = request;
    if (this.#gathered) {
      if (type !== CLIENT.sync && type !== CLIENT.flush) this.#gathered.push(request);
      if (type !== CLIENT.copyDone && type !== CLIENT.copyFail) return undefined;
      const whole = Buffer.concat(this.#gathered);
      this.#gathered = undefined;
      return whole;
    }
    if (source !== undefined) this.#invitation = invitation(source);
    if (!this.#invitation || (type !== CLIENT.query && type !== CLIENT.execute)) return request;
    reply(this.#invitation);
    this.#invitation = undefined;
    this.#gathered = [request];
    return undefined;
  }
}
