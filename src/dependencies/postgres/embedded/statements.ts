import { CLIENT, closeStatement, Fields, HEADER_BYTES, SERVER, STATEMENT } from "../wire/messages.js";
import type { Engine } from "./engine.js";

/** Parse messages, by the statement's name. */
type Statements = Map<string, Buffer>;

export interface Preparation {
  /** The text of what the message runs. */
  source?: string;
  /** Why the session's statement could not be prepared again. */
  error?: Buffer;
}

/** Lets each session use any name for a prepared statement, by preparing it again when another has had the name. */
export class SharedStatements {
  readonly #loaded: Statements = new Map();

  constructor(private readonly engine: Engine) {}

  before(request: Buffer, own: Statements): Preparation {
    const [type] = request;
    const fields = new Fields(request);
    if (type === CLIENT.query) {
      this.#loaded.delete("");
      return { source: request.toString("utf8", HEADER_BYTES) };
    }
    if (type === CLIENT.parse) return this.#load(fields.string(), undefined);
    if (type === CLIENT.bind) {
      const [, name] = [fields.string(), fields.string()];
      const parse = own.get(name);
      const source = parse?.toString("utf8", HEADER_BYTES + Buffer.byteLength(name) + 1);
      return { ...this.#load(name, parse), source };
    }
    if ((type !== CLIENT.describe && type !== CLIENT.close) || fields.take(1)[0] !== STATEMENT) return {};
    const name = fields.string();
    if (type === CLIENT.close) own.delete(name);
    return this.#load(name, own.get(name));
  }

  /** Called for a request that has succeeded. */
  after(request: Buffer, replies: Buffer[], own: Statements): void {
    if (request[0] === CLIENT.parse) {
      for (const known of [own, this.#loaded]) known.set(new Fields(request).string(), request);
    }
    const tags = replies.filter(([type]) => type === SERVER.commandComplete).map((tag) => new Fields(tag).string());
    if (tags.some((tag) => /^(DISCARD ALL|DEALLOCATE)/.test(tag))) this.forgetAll();
  }

  forgetAll(): void {
    this.#loaded.clear();
  }

  #load(name: string, parse: Buffer | undefined): Preparation {
    if (parse && this.#loaded.get(name) === parse) return {};
    this.#loaded.delete(name);
    this.engine.send(closeStatement(name));
    const error = parse && this.engine.send(parse).find(([type]) => type === SERVER.error);
    if (parse && !error) this.#loaded.set(name, parse);
    return { error };
  }
}
