/** Where a world's workers take their jobs from, as their own calls show it. */
import { isLibraryKey, namesLibraryTable, POP_COMMAND } from "../../core/workers.js";
import type { Asked, Call, CommandRequest } from "../../model/call.js";
import { nameOfCall } from "../call-name.js";
import { nameOfKeys, nameOfRows } from "./queue-name.js";

const POP = new RegExp(`${POP_COMMAND.source}|^XREAD(GROUP)?$`);

/** How a worker looks for the jobs that have come due, or that another has dropped. */
const LOOK = /^(Z(REV)?RANGE(BYSCORE)?|XAUTOCLAIM|XPENDING)$/;

const QUEUE_KEY = /job|queue|retr[yi]|delayed/i;

/** Celery reads these as it starts, well before it asks for a job. */
const NO_QUEUE = /\.pidbox|^unacked/;

const QUEUE_TABLE = /(^|[_.])(jobs?|queue|outbox)(_?(queue|events|messages|items))?$/i;

/** A board of jobs has such a table too, and there a worker looks one up. */
const LOOKS_UP = /^\s*insert\b|\bwhere\s+\S*id"?\s*=\s*[$?'\d]/i;

/** A key that only a queue of Bull's or BullMQ's has, behind the prefix of all its keys. */
const BULL_KEY = /^(.+:)(marker|stalled|stalled-check)$/;

/** What a client says to set up or keep its connection. */
const SMALL_TALK = {
  command: /^(PING|INFO|CLIENT|SELECT|SCRIPT|QUIT|[PS]?(UN)?SUBSCRIBE)$/,
  sql: /^\s*(set|show|listen|unlisten|discard|deallocate|begin|start)\b[^;]*;?\s*$|^\s*select\s+1\s*;?\s*$/i,
};

/** Whether it would take a job out of a list, a set or a stream. */
export function pops(asked: Asked): boolean {
  return asked.kind === "command" && POP.test(asked.name);
}

/** Whether the server answers it only once there is something to tell. */
export function blocks(asked: Asked): boolean {
  if (asked.kind !== "command") return false;
  const isRead = POP.test(asked.name) && asked.args.some((word) => /^block$/i.test(word));
  return isRead || (asked.name.startsWith("B") && POP.test(asked.name)) || asked.name.endsWith("SUBSCRIBE");
}

/** Whether a table that a worker polls holds nothing but jobs, by its name. */
export function isNamedLikeQueue(table: string): boolean {
  return QUEUE_TABLE.test(table) || namesLibraryTable(table);
}

function keysIn({ name, args }: CommandRequest): string[] {
  if (LOOK.test(name)) return args.slice(0, 1);
  const rest = args.slice(args.findIndex((word) => /^streams$/i.test(word)) + 1);
  return rest.filter((word) => !/^([\d.-]+|[>$]|left|right|min|max|count)$/i.test(word));
}

/** A poll may write other tables beside the queue's. */
function tableIn(asked: Asked): string | undefined {
  const { call, tables } = nameOfCall(asked, false);
  return tables.find((table) => QUEUE_TABLE.test(table)) ?? tables[0] ?? /SELECT FROM ([^;]+)/.exec(call)?.[1];
}

function foundNothing({ outcome }: Call): boolean {
  return outcome?.kind === "ok" && /^nil$| 0$/.test(outcome.answer ?? "");
}

/** Those in one store. */
export class Queues {
  /** Without their schema. */
  readonly tables = new Set<string>();
  readonly keys = new Set<string>();
  /** Of the keys of each of Bull's queues. */
  readonly prefixes = new Set<string>();
  /** The statements that have been seen to poll. */
  readonly #polls = new Set<string>();

  get isEmpty(): boolean {
    return !this.showsJobs && this.keys.size === 0;
  }

  /** Whether a job stays in sight until it is done. One that is popped from a list does not. */
  get showsJobs(): boolean {
    return this.tables.size + this.prefixes.size > 0;
  }

  /** Takes in a worker's call, before it is sent and again once it has ended. A job may pop and lock too, but not in vain. */
  learn(call: Call): void {
    const { asked } = call;
    if (asked.kind === "command") this.#learnKeys(asked, foundNothing(call));
    if (asked.kind !== "sql" || !asked.sql || this.#polls.has(asked.sql)) return;
    const skipsLocked = /\bskip\s+locked\b/i.test(asked.sql);
    const isInVain = foundNothing(call) && !LOOKS_UP.test(asked.sql);
    const table = skipsLocked || isInVain ? tableIn(asked) : undefined;
    if (!table || !((skipsLocked && isInVain) || isNamedLikeQueue(table))) return;
    this.tables.add(table);
    this.#polls.add(asked.sql);
  }

  /** Whether it asks for a job. */
  isPoll({ asked }: Call): boolean {
    if (asked.kind === "sql") return this.#polls.has(asked.sql ?? "");
    if (asked.kind !== "command" || !(POP.test(asked.name) || LOOK.test(asked.name))) return false;
    return keysIn(asked).some((key) => this.keys.has(key) || this.#isBulls(key));
  }

  /** Whether a worker's call is no part of any job: a poll, a library's own, or small talk. */
  isBookkeeping(call: Call): boolean {
    const { asked } = call;
    if (this.isPoll(call) || blocks(asked)) return true;
    if (asked.kind === "sql") return SMALL_TALK.sql.test(asked.sql ?? "") || namesLibraryTable(asked.sql ?? "");
    if (asked.kind !== "command") return false;
    const isScript = /^(EVAL|FCALL)/.test(asked.name);
    const keys = isScript ? asked.args.slice(2) : asked.args.slice(0, 1);
    // The keys of a long script are past what is read of a command.
    if (isScript && asked.isPartial && keys.length === 0) return this.prefixes.size > 0;
    return SMALL_TALK.command.test(asked.name) || keys.some((key) => isLibraryKey(key) || this.#isBulls(key));
  }

  /** Whether a worker's call that has ended shows that it got a job. Bull shows it only once the job is done. */
  showsTake(call: Call): boolean {
    const { asked, outcome } = call;
    if (outcome?.kind !== "ok" || foundNothing(call)) return false;
    if (asked.kind !== "command") return this.isPoll(call);
    const bulls = asked.args.filter((word) => this.#isBulls(word));
    return bulls.length > 0
      ? bulls.some((key) => key.endsWith(":completed"))
      : POP.test(asked.name) && this.isPoll(call);
  }

  /** The queue that a poll or a take is of. Keys that are asked for in one call are one queue. */
  nameOf({ asked }: Call): string {
    if (asked.kind === "sql") return nameOfRows(tableIn(asked) ?? "", asked);
    if (asked.kind !== "command") return "";
    const key = asked.args.find((word) => word.endsWith(":completed")) ?? keysIn(asked)[0] ?? "";
    const [prefix] = [...this.prefixes].filter((one) => key.startsWith(one)).sort((a, b) => b.length - a.length);
    if (prefix) return nameOfKeys([prefix.slice(0, -1)]);
    return nameOfKeys(keysIn(asked).slice(0, /LPUSH$|LMOVE$/.test(asked.name) ? 1 : undefined));
  }

  #learnKeys(asked: CommandRequest, isInVain: boolean): void {
    const { name, args } = asked;
    for (const word of args) {
      const prefix = word.length < 200 ? BULL_KEY.exec(word)?.[1] : undefined;
      if (prefix) this.prefixes.add(prefix);
    }
    const isSure = POP.test(name) && (blocks(asked) || isInVain);
    for (const key of POP.test(name) || LOOK.test(name) ? keysIn(asked) : []) {
      if (!this.#isBulls(key) && !NO_QUEUE.test(key) && (isSure || QUEUE_KEY.test(key) || isLibraryKey(key)))
        this.keys.add(key);
    }
  }

  #isBulls(key: string): boolean {
    return [...this.prefixes].some((prefix) => key.startsWith(prefix));
  }
}
