/** Keeps the anchors, aliases and merges of a recording that is written anew, wherever they still give the right value. */
import {
  Alias,
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  visit,
  type YAMLMap,
} from "yaml";
import { valueAt } from "../match/select.js";
import { equalJson, isObject, type Json } from "../util/json.js";
import { withCommentsOf } from "./write-yaml.js";
import { mergeOf, pairOf, sourcesOf } from "./yaml-nodes.js";

type Value = Json | undefined;

/** The items of a list, or the values of a mapping's own keys. */
function membersOf(node: unknown): [key: string | number, node: unknown][] {
  if (isSeq(node)) return [...node.items.entries()];
  const merge = mergeOf(node);
  const own = isMap(node) ? node.items.filter((pair) => pair !== merge) : [];
  return own.map(({ key, value }) => [isScalar(key) ? String(key.source ?? key.value) : "", value]);
}

/** `was` is what an old node stood for, and `value` is what is wanted in its place. */
export class Anchors {
  /** How many aliases and merges have had to be written out. */
  lost = 0;
  readonly #targets = new Map<Alias, Node | undefined>();
  /** What each anchor in a recording is to stand for. Any other stays as it is. */
  readonly #values = new Map<unknown, Value>();
  /** Anchors that the recording being written has not come to. */
  readonly #ahead = new Set<unknown>();

  constructor(document: Document) {
    const latest = new Map<string, Node>();
    visit(document, {
      Node: (_, node) => {
        if (isAlias(node)) this.#targets.set(node, latest.get(node.source));
        else if (node.anchor) latest.set(node.anchor, node);
      },
    });
  }

  resolve(node: unknown): unknown {
    return isAlias(node) ? this.#targets.get(node) : node;
  }

  /** Takes note of what is to be written in place of a recording. All are learnt before any is written. */
  learn(old: unknown, value: Value): void {
    for (const [node, wanted] of anchoredIn(old, value)) this.#values.set(node, wanted);
  }

  /** Whether every alias and merge in the node gives what is wanted there. */
  hold(old: unknown, was: Value, value: Value): boolean {
    if (isAlias(old)) return this.#fits(old, was, value);
    const merged = this.#merged(old, was, value);
    const isCovered = (key: string): boolean => pairOf(old, key) !== undefined || merged?.has(key) === true;
    if (mergeOf(old) && !(merged && Object.keys(value ?? {}).every(isCovered))) return false;
    return membersOf(old).every(([key, node]) => this.hold(node, valueAt(was, [key]), valueAt(value, [key])));
  }

  /** The new nodes of a recording with the links of the old. The anchor of the whole is left to the caller. */
  relink(fresh: Node, old: unknown, was: Value, value: Json): Node {
    for (const [node] of anchoredIn(old, value)) this.#ahead.add(node);
    const linked = this.#link(fresh, old, was, value);
    this.#ahead.clear();
    linked.anchor = undefined;
    return linked;
  }

  #gives(alias: Alias, was: Value): Value {
    const target = this.resolve(alias);
    if (this.#ahead.has(target)) return undefined;
    return this.#values.has(target) ? this.#values.get(target) : was;
  }

  #fits(alias: Alias, was: Value, value: Value): boolean {
    return value !== undefined && equalJson(value, this.#gives(alias, was));
  }

  #keysOf(node: unknown): string[] {
    const target = this.resolve(node);
    if (this.#values.has(target)) return Object.keys(this.#values.get(target) ?? {});
    const merge = mergeOf(target);
    const inherited = merge ? sourcesOf(merge).flatMap((source) => this.#keysOf(source)) : [];
    return [...membersOf(target).map(([key]) => String(key)), ...inherited];
  }

  /** The keys that a mapping's merge gives the right value, or `undefined` if it has none that can stay. */
  #merged(old: unknown, was: Value, value: Value): Set<string> | undefined {
    const merge = mergeOf(old);
    if (!merge || !isObject(value)) return undefined;
    const given = new Map<string, Value>();
    // Of several sources the first wins.
    for (const source of sourcesOf(merge).toReversed()) {
      const whole = isAlias(source) ? this.#gives(source, was) : undefined;
      if (!isObject(whole)) return undefined;
      for (const key of this.#keysOf(source)) given.set(key, valueAt(whole, [key]));
    }
    if ([...given.keys()].some((key) => !Object.hasOwn(value, key))) return undefined;
    return new Set(
      [...given.keys()].filter((key) => !pairOf(old, key) && equalJson(value[key] ?? null, given.get(key))),
    );
  }

  #link(fresh: Node, old: unknown, was: Value, value: Value): Node {
    if (isAlias(old)) {
      if (this.#fits(old, was, value)) return withCommentsOf(fresh, new Alias(old.source));
      this.lost++;
    }
    if (isMap(fresh)) this.#merge(fresh, old, was, value);
    const before = new Map(membersOf(old));
    const inner = (node: unknown, key: string | number): unknown =>
      isNode(node) && before.has(key)
        ? this.#link(node, before.get(key), valueAt(was, [key]), valueAt(value, [key]))
        : node;
    if (isSeq(fresh)) fresh.items = fresh.items.map(inner);
    for (const pair of isMap(fresh) ? fresh.items : []) pair.value = inner(pair.value, String(pair.key));
    if (isNode(old) && old.anchor) fresh.anchor = old.anchor;
    this.#ahead.delete(old);
    return fresh;
  }

  #merge(fresh: YAMLMap, old: unknown, was: Value, value: Value): void {
    const [merge, merged] = [mergeOf(old), this.#merged(old, was, value)];
    if (!merge) return;
    if (!merged) this.lost++;
    else fresh.items = [new Pair(merge.key, merge.value), ...fresh.items.filter(({ key }) => !merged.has(String(key)))];
  }
}

/** Each node with an anchor, and the part of `value` that is in its place. */
function anchoredIn(old: unknown, value: Value): [unknown, Value][] {
  const inner = membersOf(old).flatMap(([key, node]) => anchoredIn(node, valueAt(value, [key])));
  return isNode(old) && old.anchor ? [[old, value], ...inner] : inner;
}
