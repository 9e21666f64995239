import { splitStatements, tokenize } from "../../../util/sql/tokens.js";
import type { Boundary } from "../../calls/transactions.js";

/** Most statements begin with none of these, and so need not be taken apart. */
const MAY_BE_ONE = /^\s*(?:begin|start|commit|end|rollback|abort|prepare|--|\/\*)/i;

/** Room for a comment, as tracing adds, before the first words. */
const HEAD_CHARACTERS = 1000;

/** What the first statement of the text does to the transaction. */
export function boundaryOf(sql: string): Boundary {
  if (!MAY_BE_ONE.test(sql)) return undefined;
  const [tokens = []] = splitStatements(tokenize(sql.slice(0, HEAD_CHARACTERS)));
  const [first = "", ...rest] = tokens.map(({ code }) => code);
  if (first === "begin" || first === "start") return "opens";
  if (first === "prepare") return rest[0] === "transaction" ? "ends" : undefined;
  const ends = /^(commit|end|rollback|abort)$/.test(first) && !rest.includes("to") && !rest.includes("prepared");
  return ends ? "ends" : undefined;
}
