/** What a process asks of a dependency, and what comes of it. Nothing here is redacted yet. */

/**
 * | Way     | The call is     | Its caller gets                |
 * |---------|-----------------|--------------------------------|
 * | `error` | not carried out | The server's own kind of error |
 * | `cut`   | not carried out | A reset                        |
 * | `lost`  | carried out     | A reset in place of the answer |
 * | `hang`  | not carried out | Nothing                        |
 */
export type CallFailure = "error" | "cut" | "lost" | "hang";

export type Intervention = CallFailure | "hold";

/** Text as a string, binary as bytes. */
export type SqlValue = string | Buffer | null;

/** One execution. The text of a simple query may hold several statements. */
export interface SqlRequest {
  kind: "sql";
  /** Unset where it was too long to read or to remember. */
  sql: string | undefined;
  /** Unset where they were too long, or are not read in this protocol. */
  values: SqlValue[] | undefined;
  /** Postgres: the OIDs that the client gave the parameters. 0 leaves one to the server. */
  types?: number[];
}

export interface HttpRequest {
  kind: "http";
  method: string;
  /** With its query. */
  path: string;
  headers: [name: string, value: string][];
  /** As it was sent, so perhaps compressed. Set with the outcome, unless it was too long or never came whole. */
  body?: Buffer;
}

/** A command of a store, or a run of a program. */
export interface CommandRequest {
  kind: "command";
  name: string;
  args: string[];
  /** Whether it may change something, where the type can tell. */
  isWrite?: boolean;
  /** Set if it had more arguments than were read. */
  isPartial?: true;
  /** A program's standard input. Set with the outcome; unset if there was none, or it was not asked for. */
  input?: Buffer;
  /** Set if the input was over 1 MiB, or is not complete. */
  isInputPartial?: true;
}

/** One mail. All but its sender is filled in as it is sent. */
export interface MailRequest {
  kind: "mail";
  /** That of the envelope. */
  sender: string;
  /** Those whom the server accepted. */
  recipients: string[];
  /** Unset if it never came whole, or was too long. */
  message?: Buffer;
}

export type Asked = SqlRequest | HttpRequest | CommandRequest | MailRequest;

/** What the server made of a call, whether or not its caller got to hear. */
export type CallOutcome =
  /** `answer` is the server's own summary: `INSERT 0 1`, `201`. */
  | { kind: "ok"; answer?: string }
  /** `code` is the protocol's: `23505`, `503`, `WRONGTYPE`. `message` is a database's own. */
  | { kind: "error"; code: string; message?: string }
  /** It was never sent, or the server passed over it after an earlier error. */
  | { kind: "skipped" }
  /** It was sent, and no answer was read. */
  | { kind: "unknown" };

/** The same object in each of its calls. A run of a program is a connection with one call. */
export interface Connection {
  /** Unique within an instance. */
  id: number;
  /** Postgres: the parameters of the startup packet. */
  startup?: Record<string, string>;
  /** A store's: the transaction that is open on it now. */
  transaction?: string;
  /** A store's: set once it has ended. */
  isClosed?: true;
}

export interface Call {
  dependency: string;
  /** The name of the endpoint that it came through. */
  process: string;
  connection: Connection;
  /** Shared by the calls of one explicit transaction, with those that open and end it. Unique within an instance. */
  transaction?: string;
  asked: Asked;
  /** What firedrill did to this one call. */
  intervention?: Intervention;
  /** Unset until it has ended. */
  outcome?: CallOutcome;
}

/** A call that a stub had no answer to. */
export interface Unanswered {
  /** Which call, and what to do about it. */
  message: string;
  /** On the `performance.now()` clock. */
  time: number;
}

export type CallEvent =
  /** `call` comes before the call is sent, and `outcome` once, later, with the same object. */
  | { kind: "call" | "outcome"; process: string; call: Call }
  /** Bytes went by that may hold calls. */
  | { kind: "unread"; process: string; reason: string }
  /** The process connected, or sent something, whether or not that could be read. */
  | { kind: "traffic"; process: string }
  /**
   * A fault on connections met one that was open or new, or an `http` or `program` fault met a call. A refusal under
   * `down` cannot be seen.
   */
  | { kind: "fault-met"; process: string };
