/** The keywords that hold one value against several schemas. */
import type { Part } from "../part.js";
import { checkTag, chooseByTag } from "./discriminator.js";
import { keywordOf } from "./keywords.js";
import { describeValue, fails, type Problem } from "./problem.js";
import { isInDoubt } from "./unchecked.js";
import type { Visit } from "./visit.js";

export function checkCombinations(visit: Visit): void {
  const { schema, path, problems } = visit;
  for (const one of keywordOf(schema, "allOf").children()) visit.include(visit.attempt(one));
  checkChoice(visit, keywordOf(schema, "anyOf"));
  checkChoice(visit, keywordOf(schema, "oneOf"));

  const not = keywordOf(schema, "not");
  const forbidden = not.exists && visit.attempt(not).problems;
  if (forbidden && visit.holds(forbidden) && !isInDoubt(forbidden)) {
    problems.push({ path, at: not, text: "matches a schema that it must not match" });
  }
  if (!keywordOf(schema, "if").exists) return;
  const condition = visit.attempt(keywordOf(schema, "if"));
  const holds = visit.holds(condition.problems);
  if (holds) visit.include(condition);
  if (holds && isInDoubt(condition.problems)) return;
  visit.include(visit.attempt(keywordOf(schema, holds ? "then" : "else")));
}

function checkChoice(visit: Visit, choice: Part): void {
  if (!choice.exists) return;
  const { data, path, problems } = visit;
  const chosen = chooseByTag(visit, choice);
  const outcomes = (chosen ? [chosen] : choice.children()).map((one) => ({ ...visit.attempt(one), schema: one }));
  const passed = outcomes.filter((outcome) => !fails(outcome.problems));
  if (
    !chosen &&
    passed.length > 0 &&
    !checkTag(
      visit,
      passed.map(({ schema }) => schema),
    )
  )
    return;
  if (choice.key === "oneOf" && passed.filter((outcome) => !isInDoubt(outcome.problems)).length > 1) {
    const next = "Add a discriminator, make the alternatives exclude each other, or use anyOf.";
    problems.push({ path, at: choice, text: `matches ${passed.length} alternatives of a oneOf, not one`, next });
  }
  for (const outcome of passed) visit.include(outcome);
  if (passed.length > 0) return;

  // The alternative that was meant is taken to be the one of the right type with the fewest problems.
  const [nearest] = outcomes
    .filter((outcome) => !outcome.problems.some((problem) => problem.at.key === "type" && isAt(problem, visit)))
    .sort((a, b) => distance(a.problems, visit) - distance(b.problems, visit));
  if (nearest) visit.include(nearest);
  else problems.push({ path, at: choice, text: `is ${describeValue(data)}, which no alternative allows` });
}

function isAt(problem: Problem, { path }: Visit, depth = 0): boolean {
  return problem.path.length === path.length + depth;
}

/** A wrong constant in a property of the value itself is the mark of another alternative. */
function distance(problems: Problem[], visit: Visit): number {
  const isTag = (problem: Problem): boolean => ["const", "enum"].includes(problem.at.key) && isAt(problem, visit, 1);
  return problems.length + 100 * problems.filter(isTag).length;
}
