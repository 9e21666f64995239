import { Document, isNode, isScalar, isSeq, type Node, Pair, Scalar, type ScalarTag, YAMLMap, YAMLSeq } from "yaml";
import { ExactNumber, isObject, type Json } from "../util/json.js";
import { pairOf } from "./yaml-nodes.js";

/** A collection of scalars goes on one line if that takes no more characters than this. */
const FLOW_WIDTH = 72;

/** What a YAML 1.1 reader, or a person, would take for something other than text. */
const LOOK_ALIKE = /^(y|n|yes|no|on|off|<<|=|\d{4}-\d\d-\d\d.*|[-+]?[\d_:.]+)$|\$\{\{/i;

/** Lines of printable text, with no white space that a block scalar or an editor would lose. */
function suitsBlock(text: string): boolean {
  return text.includes("\n") && !/^\s|[^\S\n](\n|$)|\n\n$|[^\P{C}\n]|[\u2028\u2029]/u.test(text);
}

const exactNumbers: ScalarTag = {
  tag: "tag:yaml.org,2002:float",
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: (digits) => new ExactNumber(digits),
  stringify: ({ value }) => String(value),
};

function toScalar(value: Json, inBlock: boolean): Scalar {
  const scalar = new Scalar(value);
  if (typeof value !== "string") return scalar;
  if (inBlock && suitsBlock(value)) scalar.type = "BLOCK_LITERAL";
  else if (LOOK_ALIKE.test(value) || /[\p{C}\u2028\u2029]/u.test(value)) scalar.type = "QUOTE_DOUBLE";
  return scalar;
}

function hasComment(node: unknown): boolean {
  return isNode(node) && Boolean(node.comment ?? node.commentBefore);
}

export function withCommentsOf<T extends Node>(old: unknown, node: T): T {
  return isNode(old) ? Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore }) : node;
}

function fitsOneLine(value: Json[] | Record<string, Json>, nodes: unknown[]): boolean {
  const simple = nodes.every((node) => isScalar(node) && node.type !== "BLOCK_LITERAL" && !hasComment(node));
  return simple && JSON.stringify(value).length <= FLOW_WIDTH;
}

export interface Layout {
  /** The node that the value replaces. Its comments move to the same places in the new one. */
  old?: unknown;
  /** Everything on one line. */
  flow?: boolean;
  /** How many levels stay in block style, however short they are. */
  blockLevels?: number;
  /** Has the last word on the nodes. Whether its aliases have an anchor is for it to see to. */
  adapt?(node: Node): Node;
}

function toNode(value: Json, { old, flow = false, blockLevels = 0 }: Layout): Node {
  const inner = (item: Json, oldItem: unknown): Node =>
    toNode(item, { old: oldItem, flow, blockLevels: blockLevels - 1 });
  if (Array.isArray(value)) {
    const seq = new YAMLSeq();
    seq.items = value.map((item, index) => inner(item, isSeq(old) ? old.items[index] : undefined));
    seq.flow = flow || (blockLevels <= 0 && fitsOneLine(value, seq.items));
    return withCommentsOf(old, seq);
  }
  if (!isObject(value)) return withCommentsOf(old, toScalar(value, !flow));
  const map = new YAMLMap();
  map.items = Object.entries(value).map(([key, item]) => {
    const before = pairOf(old, key);
    return new Pair(withCommentsOf(before?.key, toScalar(key, false)), inner(item, before?.value));
  });
  const nodes = map.items.flatMap((pair) => [pair.key, pair.value]);
  map.flow = flow || (blockLevels <= 0 && fitsOneLine(value, nodes));
  return withCommentsOf(old, map);
}

/** A value as YAML that reads back the same, ending in a line break. */
export function writeYaml(value: Json, layout: Layout = {}): string {
  const document = new Document(null, { customTags: (tags) => [exactNumbers, ...tags] });
  const node = toNode(value, layout);
  document.contents = layout.adapt?.(node) ?? node;
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true, verifyAliasOrder: false });
}
