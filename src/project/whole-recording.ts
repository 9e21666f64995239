/** Writes a step's `recorded` anew, and keeps every comment that was in it. */
import { isCollection, isNode, type Node, Pair, visit, type YAMLMap } from "yaml";
import type { Json } from "../util/json.js";
import type { Edit } from "./file-text.js";
import { writeYaml } from "./write-yaml.js";
import { contentEnd, endOfLine, pairOf, startOf } from "./yaml-nodes.js";

/** Comments below a node's last line stay where they are in the text, so the new node must not carry them too. */
function dropCommentsBelow(node: unknown): void {
  if (isCollection(node) && !node.flow) {
    node.comment = undefined;
    const last = node.items.at(-1);
    dropCommentsBelow(last instanceof Pair ? last.value : last);
  } else if (isNode(node)) {
    node.comment = undefined;
  }
}

function commentsIn(root: unknown): string[] {
  const comments: string[] = [];
  if (isNode(root))
    visit(root, { Node: (_, { commentBefore, comment }) => void comments.push(commentBefore ?? "", comment ?? "") });
  return comments.flatMap((comment) => comment.split("\n")).filter((line) => line.trim());
}

/** The comments whose field or item is gone go to the top. */
function withStrayComments(old: unknown, fresh: Node): Node {
  const stray = commentsIn(old);
  for (const line of commentsIn(fresh)) if (stray.includes(line)) stray.splice(stray.indexOf(line), 1);
  if (stray.length > 0) fresh.commentBefore = [fresh.commentBefore ?? [], stray].flat().join("\n");
  return fresh;
}

/** The comments and spaces from `lineEnd` on that are indented by more than `depth`. They belong to what is above. */
function linesUnder(text: string, lineEnd: number, depth: number): string {
  const lines = new RegExp(`(?:(?:\\n *)*\\n(?: {${depth + 1},}#.*| {${depth + 3},}(?=\\n|$)))*`, "y");
  lines.lastIndex = lineEnd;
  return lines.exec(text)?.[0] ?? "";
}

const mayHoldBlockText = (recorded: Json): boolean => JSON.stringify(recorded).includes("\\n");

/** Writes the whole of `recorded`, in the style of its step, with the comments that were in it. */
export function wholeEdit(step: YAMLMap, recorded: Json, text: string, relink: (node: Node) => Node): Edit {
  const pair = pairOf(step, "recorded");
  const old = pair?.value;
  const end = contentEnd(pair ?? step.items.at(-1), text);
  const first = startOf(step.items[0]?.key);
  // An anchor or a tag before the first key is a part of that key.
  const lead = text.slice(text.lastIndexOf("\n", first - 1) + 1, first).replace(/(?:[&!]\S* +){1,2}$/, "");
  const indent = " ".repeat(lead.length);
  const adapt = (fresh: Node): Node => withStrayComments(old, relink(fresh));
  const indented = (yaml: string, by: string): string => yaml.slice(0, -1).replace(/\n(?!\n)/g, `\n${by}`);
  const start = pair ? startOf(pair.key) : end;

  // What is beside the first or the last line of the old text is copied from there.
  const heading = (pair && /^[^:]*:(?:\s+&\S+)?(\s+#.*)?/.exec(text.slice(start, endOfLine(text, start)))?.[1]) ?? "";
  const key = isNode(old) && old.anchor ? `recorded: &${old.anchor}` : "recorded:";
  if (heading && isNode(old)) old.commentBefore = old.commentBefore?.split("\n").slice(1).join("\n") || undefined;
  dropCommentsBelow(old);
  if (step.flow) {
    const inline = indented(writeYaml(recorded, { old, flow: true, adapt }), `${indent}  `);
    return { start, end, text: `${pair ? "" : ", "}${key}${heading && `${heading}\n${indent} `} ${inline}` };
  }
  const lineEnd = endOfLine(text, end);
  const block = `${key}${heading}\n${indent}  ${indented(writeYaml(recorded, { old, blockLevels: 1, adapt }), `${indent}  `)}`;
  const under = linesUnder(text, lineEnd, indent.length);
  const last = lineEnd + under.length;
  if (!pair) return { start: last, end: last, text: `\n${indent}${block}` };
  const closing = text.slice(end, lineEnd).trim();
  if (!mayHoldBlockText(recorded)) return { start, end: lineEnd, text: closing ? `${block} ${closing}` : block };
  // Beside the last line, or as deep as that, a comment would be read as a part of the text.
  const below = under.replace(/\n +(#?)/g, (_, hash) => (hash ? `\n${indent}  #` : "\n"));
  return { start, end: last, text: `${block}${closing && `\n${indent}${closing}`}${below}` };
}
