import {
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  type Pair,
  parseDocument,
  type Scalar,
  type YAMLError,
} from "yaml";
import { type Span, UsageError } from "../model/errors.js";
import { ExactNumber, isObject, type Json, type JsonPath, toNumber } from "../model/json.js";
import { describeBytes, LIMITS } from "../model/limits.js";
import { decodeFile } from "../model/text.js";

const QUOTE_IT = 'Put quotes round a value that holds "${{ … }}", "[0]" or ": ", as in key: "${{ db.url }}".';

const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i;

/** The file's text, with LF line ends. */
function readText(bytes: Buffer, file: string): string {
  if (bytes.length > LIMITS.fileBytes) {
    const message = `The file is larger than the limit of ${describeBytes(LIMITS.fileBytes)}.`;
    throw new UsageError(message, { at: { file }, next: "Split it into several files." });
  }
  try {
    return decodeFile(bytes).replace(/\r\n?/g, "\n");
  } catch {
    const line =
      bytes
        .toString()
        .split("\n")
        .findIndex((text) => text.includes("\uFFFD")) + 1;
    throw new UsageError("This is not UTF-8 text.", { at: { file, line: line || 1 }, next: "Save the file as UTF-8." });
  }
}

/** A YAML 1.2 file as plain values, which still knows the line of each. */
export class YamlSource {
  readonly text: string;
  readonly value: Json;
  readonly document: Document;
  readonly #lines = new LineCounter();
  #values = 0;

  constructor(
    bytes: Buffer,
    readonly file: string,
  ) {
    this.text = readText(bytes, file);
    this.document = parseDocument(this.text, { lineCounter: this.#lines, schema: "core", prettyErrors: false });
    const [problem] = [...this.document.errors, ...this.document.warnings];
    if (problem) throw this.#syntaxError(problem);
    this.value = this.#read(this.document.contents, 0);
  }

  /** The node at `path`, through aliases. */
  node(path: JsonPath): Node | undefined {
    const trail = this.#trail(path);
    return trail.length > path.length ? trail.at(-1)?.value : undefined;
  }

  /** Where `path` is, or else the nearest of its parents that exists. */
  at(path: JsonPath): Span {
    return this.#span(this.#trail(path).at(-1)?.start ?? 0);
  }

  /** A scalar as it was typed, so that `1.10` and `007` stay that where text is meant. */
  typed(path: JsonPath, value: unknown): string {
    const node = typeof value === "string" ? undefined : this.node(path);
    return (isScalar(node) ? node.source : undefined) ?? String(value ?? "");
  }

  error(path: JsonPath, message: string, next?: string): UsageError {
    return new UsageError(message, { at: this.at(path), next });
  }

  #span(offset: number): Span {
    return { file: this.file, line: Math.max(1, this.#lines.linePos(offset).line) };
  }

  #resolve(node: unknown): Node | undefined {
    const target = isAlias(node) ? node.resolve(this.document) : node;
    return isMap(target) || isSeq(target) || isScalar(target) ? target : undefined;
  }

  #trail(path: JsonPath): { start: number; value: Node | undefined }[] {
    const root = this.#resolve(this.document.contents);
    const trail = [{ start: root?.range?.[0] ?? 0, value: root }];
    for (const key of path) {
      const parent = trail.at(-1)?.value;
      const pair = isMap(parent)
        ? parent.items.find((item) => isScalar(item.key) && keyText(item.key) === key)
        : undefined;
      const item = isSeq(parent) && typeof key === "number" ? parent.items[key] : undefined;
      const start = ((pair?.key ?? item) as Node | undefined)?.range?.[0];
      if (start === undefined) break;
      trail.push({ start, value: this.#resolve(pair ? pair.value : item) });
    }
    return trail;
  }

  #syntaxError({ message, code, pos: [offset] }: YAMLError): UsageError {
    const at = this.#span(offset);
    if (code === "RESOURCE_EXHAUSTION")
      return new UsageError(`The nesting is deeper than ${LIMITS.nesting} levels.`, { at });
    if (code === "MULTIPLE_DOCS") return new UsageError("The file holds more than one YAML document.", { at });
    const line = this.text.split("\n")[(at.line ?? 1) - 1] ?? "";
    const next =
      code === "TAB_AS_INDENT" ? "Indent with spaces." : /\{\{|\S\[|: .*: /.test(line) ? QUOTE_IT : undefined;
    return new UsageError(`This is not valid YAML: ${message}.`, {
      at,
      next: code === "DUPLICATE_KEY" ? undefined : next,
    });
  }

  #read(raw: unknown, depth: number): Json {
    const refuse = (message: string, next?: string): UsageError =>
      new UsageError(message, { at: this.#span((raw as Node).range?.[0] ?? 0), next });
    const node = isAlias(raw) ? this.#anchored(raw) : raw;
    if (isAlias(raw) && !node)
      throw refuse(`No anchor &${raw.source} comes before this alias.`, "Put quotes round text that starts with *.");
    if (depth > LIMITS.nesting) throw refuse(`The nesting is deeper than ${LIMITS.nesting} levels.`);
    if (++this.#values > LIMITS.expandedValues)
      throw refuse(`Its aliases expand to more than ${LIMITS.expandedValues} values.`);

    if (isSeq(node)) return node.items.map((item) => this.#read(item, depth + 1));
    if (isScalar(node)) {
      if (typeof node.value === "number" && /inf|nan/i.test(node.source ?? ""))
        throw refuse(`${node.source} is no JSON number.`);
      return readScalar(node);
    }
    if (!isMap(node)) return null;

    const members = (pair: Pair): [string, Json][] => {
      if (!isScalar(pair.key)) throw refuse("A key must be plain text.", QUOTE_IT);
      const value = this.#read(pair.value, depth + 1);
      if (!isMerge(pair)) return [[keyText(pair.key), value]];
      return [value]
        .flat()
        .reverse()
        .flatMap((merged) => (isObject(merged) ? Object.entries(merged) : []));
    };
    const mergedFirst = node.items.toSorted((a, b) => Number(isMerge(b)) - Number(isMerge(a)));
    return Object.fromEntries(mergedFirst.flatMap(members));
  }

  readonly #targets = new Map<unknown, Node | undefined>();

  /** Resolving walks the whole document, and an alias inside an alias is read many times. */
  #anchored(alias: unknown): Node | undefined {
    if (!this.#targets.has(alias)) this.#targets.set(alias, this.#resolve(alias));
    return this.#targets.get(alias);
  }
}

function isMerge({ key }: Pair): boolean {
  return isScalar(key) && key.value === "<<" && key.type === "PLAIN";
}

export function keyText(key: Scalar): string {
  return typeof key.value === "string" ? key.value : (key.source ?? String(key.value));
}

function readScalar({ value, source = "" }: Scalar): Json {
  if (typeof value === "number") {
    const number = JSON_NUMBER.test(source) ? toNumber(source) : value;
    return number instanceof ExactNumber ? number : value;
  }
  return typeof value === "boolean" || value === null ? value : String(value);
}
