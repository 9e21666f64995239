/** Walks a statement, and notes each table that it names and each column that it filters by. */
import { type Clause, clausesOf, fromItemOf, isStatement, SET_OPERATIONS, splitWith } from "./clauses.js";
import { conditionsOf, hasParameter, operandsIn } from "./expressions.js";
import {
  type Catalog,
  type Column,
  columnsNamed,
  cteNamed,
  type Rows,
  type Scope,
  type Source,
  sourceNamed,
  type TableName,
} from "./scope.js";
import { inside, type Node, nameOf, pathAt, splitAt } from "./tree.js";

export const WRITES = ["insert", "update", "delete", "merge"] as const;

const NO_ROWS: Rows = { outputs: [], starred: [], limit: false };

function renamed(rows: Rows, names: string[]): Rows {
  const first = names.map((name, index) => ({ name, columns: rows.outputs[index]?.columns ?? [] }));
  return { ...rows, outputs: [...first, ...rows.outputs.slice(names.length)] };
}

function isLimit({ keyword, nodes }: Clause): boolean {
  return keyword === "fetch" || (keyword === "limit" && nodes[0]?.code !== "all");
}

export class StatementReader {
  /** Each is the same object wherever it is named. */
  readonly tables: TableName[] = [];
  readonly filters = new Set<Column>();
  /** The statement's own write, or else the first among its CTEs. */
  write?: { verb: (typeof WRITES)[number]; table: TableName };

  constructor(private readonly catalog: Catalog) {}

  read(nodes: Node[], outer?: Scope): Rows {
    const { ctes, recursive, main } = splitWith(nodes);
    const scope: Scope = { sources: [], ctes: new Map(), outer };
    for (const { name, renames } of recursive ? ctes : []) scope.ctes.set(name, renamed(NO_ROWS, renames));
    for (const { name, renames, body } of ctes) scope.ctes.set(name, renamed(this.read(body, scope), renames));
    const branches = splitAt(main, ...SET_OPERATIONS).map((branch) => this.#branch(branch, scope));
    const outputs = (branches[0]?.outputs ?? []).map(({ name }, index) => ({
      name,
      columns: [...new Set(branches.flatMap((branch) => branch.outputs[index]?.columns ?? []))],
    }));
    return { outputs, starred: branches.flatMap(({ starred }) => starred), limit: branches.some(({ limit }) => limit) };
  }

  #branch(nodes: Node[], outer: Scope): Rows {
    const clauses = clausesOf(nodes);
    const scope: Scope = { sources: [], ctes: new Map(), outer };
    const verb = WRITES.find((word) => word === nodes[0]?.code);
    let target: Source[] = [];
    let limit = clauses.some(isLimit);
    for (const clause of clauses) {
      if (clause.keyword !== "from" && clause.keyword !== "target") continue;
      const source = this.#source(clause, scope);
      limit ||= "rows" in source && source.rows.limit;
      if (clause.keyword === "target" && verb && "table" in source) {
        if (!this.write || !outer.outer) this.write = { verb, table: source.table };
        target = [source];
      }
      // The SELECT of an INSERT cannot see the table that it fills.
      if (clause.keyword === "from" || verb !== "insert") scope.sources.push(source);
    }
    let rows = NO_ROWS;
    for (const { keyword, nodes: body } of clauses) {
      if (verb === "insert" && (keyword === "conflict" || keyword === "returning")) scope.sources = target;
      const bracketed = keyword === "" && inside(body.at(-1));
      if (bracketed) rows = this.read(bracketed, scope);
      else if (keyword === "select" || keyword === "returning") rows = this.#outputs(body, scope);
      else if (/^(where|on|having)$/.test(keyword)) {
        for (const condition of conditionsOf(body)) limit = this.#filter(condition, scope) || limit;
      } else if (keyword !== "from") this.#expression(body, scope);
    }
    return { ...rows, limit: limit || rows.limit };
  }

  #source(clause: Clause, scope: Scope): Source {
    const { path, bracketed, lateral, renames, alias = path.at(-1) } = fromItemOf(clause);
    if (bracketed && path.length === 0 && isStatement(bracketed)) {
      const rows = this.read(bracketed, lateral ? scope : scope.outer);
      // A lateral subquery is limited for each outer row, of which there may be any number.
      return { alias, rows: renamed({ ...rows, limit: rows.limit && !lateral }, renames) };
    }
    const [name, schema] = path.toReversed();
    if (bracketed || name === undefined) {
      this.#expression(bracketed ?? [], scope);
      return { alias, rows: renamed(NO_ROWS, renames.length > 0 ? renames : [alias ?? ""]) };
    }
    const cte = schema === undefined && clause.keyword === "from" && cteNamed(name, scope);
    if (cte) return { alias, rows: renamed(cte, renames) };
    return { alias, table: this.#table(schema === "public" ? undefined : schema, name) };
  }

  #table(schema: string | undefined, name: string): TableName {
    const known = this.tables.find((table) => table.schema === schema && table.name === name);
    const table = known ?? (schema === undefined ? { name } : { schema, name });
    if (!known) this.tables.push(table);
    return table;
  }

  /**
   * Notes the columns of a condition, unless it only joins two tables. A foreign key is often both, and counting the join
   * would hide the loss of the filter. Returns whether a limit in it bounds the rows.
   */
  #filter(condition: Node[], scope: Scope): boolean {
    const at = condition.findIndex(({ code }) => code === "=" || code === "in");
    const sides = (at < 0 ? [condition] : [condition.slice(0, at), condition.slice(at)]).map((side) =>
      this.#expression(side, scope),
    );
    const joins = at >= 0 && sides.every(({ columns }) => columns.length > 0) && !hasParameter(condition);
    if (!joins) for (const column of sides.flatMap(({ columns }) => columns)) this.filters.add(column);
    return sides.some(({ limit }) => limit);
  }

  #outputs(nodes: Node[], scope: Scope): Rows {
    const rows: Rows = { outputs: [], starred: [], limit: false };
    for (const item of splitAt(nodes, ",")) {
      const { columns } = this.#expression(item, scope);
      if (item.at(-1)?.code !== "*") rows.outputs.push({ name: nameOf(item.at(-1)), columns });
      else if (item.at(-2)?.code !== ".") rows.starred.push(...scope.sources);
      else rows.starred.push(...[sourceNamed(pathAt(item, item.length - 3).path, scope) ?? []].flat());
    }
    return rows;
  }

  /** In `a IN (SELECT b …)`, `b` counts as compared, and a limit there bounds the rows here. */
  #expression(nodes: Node[], scope: Scope): { columns: Column[]; limit: boolean } {
    let limit = false;
    const columns = operandsIn(nodes).flatMap((operand) => {
      if (operand.kind === "column") return columnsNamed(operand.path, scope, this.catalog);
      const rows = this.read(operand.nodes, scope);
      limit ||= operand.isList && rows.limit;
      return operand.isList ? rows.outputs.flatMap((output) => output.columns) : [];
    });
    return { columns: [...new Set(columns)], limit };
  }
}
