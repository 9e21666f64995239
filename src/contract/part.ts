import { type Span, UsageError } from "../core/errors.js";
import { isObject, type JsonPath } from "../util/json.js";
import { type Scope, scopeOf } from "./references/scope.js";
import type { Source } from "./source.js";

/** What all the parts of one document share. */
export interface Document {
  readonly root: Part;
  /** `3.1` stands for every version whose schemas are JSON Schema 2020-12. */
  readonly version: "2.0" | "3.0" | "3.1";
  /** The part that a reference, such as the text of a `$ref`, points at. Throws a `UsageError` if there is none. */
  resolve(reference: Part): Part;
  /** The same, for a reference that may lead nowhere. */
  find(reference: Part): Part | undefined;
  anchor(resource: Part, name: string): Part | undefined;
}

/** A value in an OpenAPI document that knows where it stands. It may be absent, so that lookups can be chained. */
export class Part {
  #scope: Scope | undefined;

  constructor(
    readonly value: unknown,
    readonly source: Source,
    readonly document: Document,
    readonly key: string = "",
    readonly parent?: Part,
  ) {}

  get exists(): boolean {
    return this.value !== undefined;
  }

  get text(): string | undefined {
    return typeof this.value === "string" ? this.value : undefined;
  }

  get path(): JsonPath {
    return this.parent ? [...this.parent.path, this.key] : [];
  }

  get scope(): Scope {
    this.#scope ??= scopeOf(this);
    return this.#scope;
  }

  /** Costs a second parse of the file, so ask only when there is something to report. */
  get span(): Span {
    return { file: this.source.file, line: this.source.lineOf(this.path) };
  }

  /** The bare value under `key`. */
  read(key: string): unknown {
    const { value } = this;
    return typeof value === "object" && value !== null && Object.hasOwn(value, key)
      ? Reflect.get(value, key)
      : undefined;
  }

  get(key: string): Part {
    return new Part(this.read(key), this.source, this.document, key, this);
  }

  /** The place of `key`, as if nothing stood there. */
  without(key: string): Part {
    return new Part(undefined, this.source, this.document, key, this);
  }

  /** The members of a mapping or the items of a list; none for anything else. */
  children(): Part[] {
    const { value } = this;
    return isObject(value) || Array.isArray(value) ? Object.keys(value).map((key) => this.get(key)) : [];
  }

  /** The items of a list, as text. */
  texts(): string[] {
    return Array.isArray(this.value) ? this.value.map(String) : [];
  }

  /** What this part's own `$ref` points at. */
  target(): Part | undefined {
    return typeof this.read("$ref") === "string" ? this.document.resolve(this.get("$ref")) : undefined;
  }

  /** The end of the chain of `$ref`s that starts here. */
  resolved(): Part {
    const seen = new Set<unknown>();
    let part: Part = this;
    for (let next = part.target(); next; next = part.target()) {
      if (seen.has(next.value)) throw this.get("$ref").error("This $ref leads only back to itself.");
      seen.add(next.value);
      part = next;
    }
    return part;
  }

  error(message: string, next?: string): UsageError {
    return new UsageError(message, { at: this.span, next });
  }
}
