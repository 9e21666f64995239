/** Finds the columns and the subqueries in an expression. */
import { isStatement } from "./clauses.js";
import { inside, type Node, pathAt, splitAt } from "./tree.js";

export type Operand =
  | { kind: "column"; path: string[] }
  /** `isList` for one whose rows are compared with, as after `IN`. */
  | { kind: "subquery"; nodes: Node[]; isList: boolean };

/** Where an operand may stand, these words come before it. */
const PREFIX = /^(not|case|when|distinct|all|on|symmetric|both|leading|trailing|from|where|variadic)$/;

/** These stand for a value. */
const CONSTANT =
  /^(null|true|false|default|user|(session|system)_user|localtime(stamp)?|current_(date|time(stamp)?|user|role|schema|catalog))$/;

/** After an operand every word is a keyword, a type or an alias. These are the ones that another operand follows. */
const INFIX = /^(,|and|or|i?like|in|between|when|then|else|from|for|to|by|escape|placing|overlaps)$/;

function expectsOperand(nodes: Node[], index: number): boolean {
  const { kind, code = "" } = nodes[index] ?? {};
  return kind === "operator" || INFIX.test(code) || (code === "zone" && nodes[index - 2]?.code === "at");
}

/** What follows a name shows whether it is a function, the type of a constant, an argument's name or a keyword. */
function followsColumn(next: Node | undefined): boolean {
  if (next?.kind === "group") return next.opening === "[";
  return next?.kind !== "string" && next?.kind !== "parameter" && !/^(=>|:|by|with|without)$/.test(next?.code ?? "");
}

function operandsOfGroup(nodes: Node[], before: string): Operand[] {
  if (isStatement(nodes)) return [{ kind: "subquery", nodes, isList: /^(in|any|some|all)$/.test(before) }];
  // The first word of `extract(year from …)` is a unit.
  return operandsIn(before === "extract" ? nodes.slice(1) : nodes);
}

export function operandsIn(nodes: Node[]): Operand[] {
  const found: Operand[][] = [];
  let expecting = true;
  for (let index = 0; index < nodes.length; index++) {
    const code = nodes[index]?.code ?? "";
    const group = inside(nodes[index]);
    const { path, end } = pathAt(nodes, index);
    if (group) {
      found.push(operandsOfGroup(group, nodes[index - 1]?.code ?? ""));
      expecting = nodes[index - 1]?.code === "on" || nodes[index - 1]?.code === "operator";
    } else if (!expecting || path.length === 0) expecting = expectsOperand(nodes, index);
    else if (!PREFIX.test(code)) {
      const isColumn = !CONSTANT.test(code) && code !== "array" && followsColumn(nodes[end]);
      if (isColumn) found.push([{ kind: "column", path }]);
      expecting = false;
      index = end - 1;
    }
  }
  return found.flat();
}

/** The first words of the next join, which trail an `ON`. */
const JOIN_TYPE = /^(left|right|full|inner|outer|cross|natural)$/;

/** The conditions that `AND`, `OR` and `NOT` put together, in whatever brackets. */
export function conditionsOf(nodes: Node[]): Node[][] {
  return splitAt(nodes, "and", "or").flatMap((condition) => {
    const [only, ...more] = condition.filter(({ code }) => code !== "not" && !JOIN_TYPE.test(code));
    const inner = more.length === 0 && inside(only);
    return inner && !isStatement(inner) ? conditionsOf(inner) : [condition];
  });
}

/** Whether a parameter takes part, outside any subquery. In a shape, every value is one. */
export function hasParameter(nodes: Node[]): boolean {
  return nodes.some((node) =>
    node.kind === "group" ? !isStatement(node.nodes) && hasParameter(node.nodes) : node.kind === "parameter",
  );
}
