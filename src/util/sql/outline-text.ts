/** An outline as one line, and back: `select items; orders where status, user_id; limit`. */
import { suggest, unicodeEscape } from "../text.js";
import { type FilteredTable, type Outline, UNKNOWN_TABLE, VERBS } from "./outline.js";
import type { TableName } from "./scope.js";

const BARE = /^(?!(?:where|limit)$)[\p{L}_][\p{L}\p{N}_$]*$/u;
const PIECES = /"(?:[^"\\]|\\.)*"|[\p{L}\p{N}_$]+|\S/gu;

/** Case counts with or without quotes. Inside them, escapes are those of JSON. */
export function writeName(name: string): string {
  return BARE.test(name) ? name : JSON.stringify(name).replace(/[\u007f-\u009f\u2028\u2029]/g, unicodeEscape);
}

export function writeTable({ schema, name }: TableName): string {
  if (name === UNKNOWN_TABLE) return "?";
  return schema === undefined ? writeName(name) : `${writeName(schema)}.${writeName(name)}`;
}

export function writeOutline({ verb, tables, limit }: Outline): string {
  const parts = tables.map((table) =>
    table.filters.length > 0
      ? `${writeTable(table)} where ${table.filters.map(writeName).join(", ")}`
      : writeTable(table),
  );
  return `${verb} ${[...parts, ...(limit ? ["limit"] : [])].join("; ")}`.trimEnd();
}

function unquote(piece: string): string | undefined {
  try {
    return JSON.parse(piece) || undefined;
  } catch {
    return undefined;
  }
}

/** `refuse` makes the error to throw, from a sentence that says what is wrong with the line. */
export function readOutline(line: string, refuse: (cause: string) => Error): Outline {
  const [first = "", ...pieces] = line.match(PIECES) ?? [];
  const unexpected = (wanted: string): Error =>
    refuse(`Expected ${wanted}, but ${pieces[0] === undefined ? "the line ends" : `found \`${pieces[0]}\``}.`);
  const take = (piece: string): boolean => pieces[0] === piece && pieces.shift() !== undefined;
  const takeName = (wanted: string): string => {
    const [piece = ""] = pieces;
    const name = piece.startsWith('"') ? unquote(piece) : BARE.exec(piece)?.[0];
    if (name === undefined) throw unexpected(wanted);
    pieces.shift();
    return name;
  };
  const takeTable = (): FilteredTable => {
    const head = take("?") ? UNKNOWN_TABLE : takeName("a table");
    const table = head !== UNKNOWN_TABLE && take(".") ? { schema: head, name: takeName("a table") } : { name: head };
    const filters = take("where") ? [takeName("a column")] : [];
    while (filters.length > 0 && take(",")) filters.push(takeName("a column"));
    if (pieces.length > 0 && pieces[0] !== ";") throw unexpected(`${filters.length > 0 ? "`,`" : "`where`"} or \`;\``);
    return { ...table, filters: [...new Set(filters)].sort() };
  };

  const verb = VERBS.find((word) => word === first);
  if (!verb) throw refuse(`It cannot start with "${first}". ${suggest(first, VERBS)}`);
  const outline: Outline = { verb, tables: [], limit: false };
  if (pieces.length === 0) return outline;
  do {
    outline.limit = take("limit");
    if (!outline.limit) outline.tables.push(takeTable());
  } while (!outline.limit && take(";"));
  if (pieces.length > 0) throw unexpected("nothing after `limit`");
  return outline;
}
