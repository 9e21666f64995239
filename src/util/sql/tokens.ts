/** Enough of PostgreSQL's lexer to tell code from strings and comments. It runs inside the relay, so it never waits. */

export interface Token {
  kind: "word" | "quoted" | "string" | "number" | "parameter" | "operator" | "mark";
  text: string;
  /** A word in lower case, a mark or an operator as it is, and otherwise empty: what code is compared with. */
  code: string;
  start: number;
  end: number;
}

const PATTERNS: [kind: Token["kind"] | "space", pattern: RegExp][] = [
  ["space", /\s+|--[^\r\n]*/y],
  ["string", /[eE]'[^'\\]*(?:(?:\\[\s\S]|'')[^'\\]*)*'?|(?:[bBxXnN]|[uU]&)?'[^']*(?:''[^']*)*'?/y],
  ["word", /[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*/y],
  ["quoted", /"[^"]*(?:""[^"]*)*"?/y],
  ["number", /0[xob]\w+|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][+-]?\d+)?/y],
  ["parameter", /\$\d+/y],
  ["string", /(\$[\w\u0080-\uffff]*\$)[\s\S]*?(?:\1|$)/y],
  // A sign after an operator belongs to what follows, as in `a=-1`.
  ["operator", /[+-](?![*/<>=~!@#%^&|`?])|[+-]?(?:(?!\/\*)[*/<>=~!@#%^&|`?])+/y],
  ["mark", /::|[\s\S]/y],
];

/** Block comments nest. */
function endOfComment(sql: string, start: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = start;
  let depth = 0;
  for (let mark = marks.exec(sql); mark; mark = marks.exec(sql)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return marks.lastIndex;
  }
  return sql.length;
}

export function tokenize(sql: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < sql.length; ) {
    if (sql.startsWith("/*", start)) {
      start = endOfComment(sql, start);
      continue;
    }
    for (const [kind, pattern] of PATTERNS) {
      pattern.lastIndex = start;
      if (!pattern.test(sql)) continue;
      const end = pattern.lastIndex;
      if (kind !== "space") {
        const text = sql.slice(start, end);
        const code = kind === "word" || kind === "operator" || kind === "mark" ? text.toLowerCase() : "";
        tokens.push({ kind, text, code, start, end });
      }
      start = end;
      break;
    }
  }
  return tokens;
}

/** The statements of a simple query, which may hold several. */
export function splitStatements(tokens: Token[]): Token[][] {
  const statements: Token[][] = [[]];
  for (const token of tokens) {
    if (token.code === ";") statements.push([]);
    else statements.at(-1)?.push(token);
  }
  return statements.filter((statement) => statement.length > 0);
}

/** A statement as it is written in the query that its tokens are of. */
export function sourceOf(statement: Token[], query: string): string {
  return query.slice(statement[0]?.start, statement.at(-1)?.end);
}

/** What an identifier names, or what a string or a number holds. */
export function meaningOf({ kind, text, code }: Token): string {
  if (kind === "quoted") return text.slice(1, -1).replaceAll('""', '"');
  if (kind === "string") return text.replace(/^[^']?'|'$|^\$\w*\$|\$\w*\$$/g, "").replaceAll("''", "'");
  return code || text;
}

export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** `edits` are in order and do not overlap. */
export function applyEdits(sql: string, edits: Edit[]): string {
  const pieces = edits.map(({ start, text }, index) => sql.slice(edits[index - 1]?.end ?? 0, start) + text);
  return pieces.join("") + sql.slice(edits.at(-1)?.end ?? 0);
}
