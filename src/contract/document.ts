import { posix } from "node:path";
import { unescape as percentDecode } from "node:querystring";
import { UsageError } from "../core/errors.js";
import type { ReadFile } from "../model/config.js";
import { isObject } from "../util/json.js";
import { suggest } from "../util/text.js";
import { type Document, Part } from "./part.js";
import { checkReferences } from "./references/check.js";
import { Names } from "./references/names.js";
import { isAbsolute, joinAddress } from "./references/scope.js";
import { Source } from "./source.js";

/** Why a reference leads nowhere. It is not yet an error, whose line would cost a second parse. */
interface Miss {
  text: string;
  next?: string;
}

/** The files of one document. References stay in place and are followed on demand, so recursion costs nothing. */
class Files implements Document {
  readonly root: Part;
  readonly version: Document["version"];
  readonly #roots = new Map<string, Part>();
  /** By the value of the resource in which the reference stands. */
  readonly #targets = new Map<unknown, Map<string, Part>>();
  readonly #names = new Names();

  constructor(
    file: string,
    private readonly read: ReadFile,
  ) {
    const root = this.#open(posix.normalize(file));
    if (!root) throw new UsageError(`The OpenAPI document ${file} does not exist.`, { at: { file } });
    this.root = root;
    this.version = versionOf(root);
  }

  resolve(reference: Part): Part {
    const found = this.#lookUp(reference);
    if (found instanceof Part) return found;
    throw reference.error(`The ${reference.key} "${reference.value}" ${found.text}.`, found.next);
  }

  find(reference: Part): Part | undefined {
    const found = this.#lookUp(reference);
    return found instanceof Part ? found : undefined;
  }

  anchor(resource: Part, name: string): Part | undefined {
    return this.#names.anchor(resource, name);
  }

  #lookUp(reference: Part): Part | Miss {
    const { value } = reference.scope.resource;
    const targets = this.#targets.get(value) ?? new Map<string, Part>();
    const text = String(reference.value);
    const known = targets.get(text);
    if (known) return known;
    const found = this.#search(reference);
    if (found instanceof Part) {
      this.#targets.set(value, targets.set(text, found));
      // It may lie in an extension, which is not searched for names.
      this.#names.add(found);
    }
    return found;
  }

  /** An `$id` moves the base of the references below it. Many documents mean their file all the same, so that is next. */
  #search(reference: Part): Part | Miss {
    const { source, scope } = reference;
    const [, address = "", fragment = ""] = /^([^#]*)#?(.*)$/s.exec(String(reference.value)) ?? [];
    const within = (resource: Part): Part | Miss => this.#within(resource, percentDecode(fragment), reference);
    if (!address) {
      const found = within(scope.resource);
      return found instanceof Part ? found : within(this.#open(source.file) ?? this.root);
    }
    const wanted = joinAddress(scope.address, address);
    const named = this.#names.at(wanted) ?? this.#names.at(joinAddress(source.file, address));
    if (named) return within(named);
    if (isAbsolute(address)) {
      return { text: "is remote, and is never fetched", next: "Keep a copy and refer to its path." };
    }
    const file = posix.join(posix.dirname(source.file), percentDecode(address));
    const isMoved =
      wanted !== file && !isAbsolute(wanted) && !address.startsWith("/") && !scope.address.startsWith("/");
    const root = (isMoved ? this.#open(wanted) : undefined) ?? this.#open(file);
    if (root) return within(root);
    if (!isAbsolute(wanted)) return { text: `points at ${file}, which does not exist` };
    return { text: `stands for ${wanted}, which is remote, and is never fetched`, next: `Keep a copy at ${file}.` };
  }

  #within(resource: Part, fragment: string, reference: Part): Part | Miss {
    const text = "points at nothing";
    if (fragment && !fragment.startsWith("/")) {
      return this.anchor(resource, fragment) ?? { text, next: 'A pointer starts with "#/".' };
    }
    let part = resource;
    for (const token of fragment.split("/").slice(1)) {
      const key = token.replaceAll("~1", "/").replaceAll("~0", "~");
      const holder: Part = part.get(key).exists ? part : this.#through(part, reference);
      part = holder.get(key);
      if (part.exists) continue;
      const choices = holder.children().map((child) => child.key);
      return { text, next: suggest(key, choices) };
    }
    return part;
  }

  /** A pointer may pass through a mapping that was moved to a file of its own. */
  #through(part: Part, { parent }: Part): Part {
    return part.value === parent?.value || part.get("$ref").text?.includes("#") ? part : (part.target() ?? part);
  }

  #open(file: string): Part | undefined {
    const known = this.#roots.get(file);
    const bytes = known ? undefined : this.read(file);
    if (!bytes) return known;
    const source = new Source(file, bytes);
    const root = new Part(source.value, source, this);
    this.#roots.set(file, root);
    this.#names.add(root);
    return root;
  }
}

function versionOf(root: Part): Document["version"] {
  const field = root.get(root.get("swagger").exists ? "swagger" : "openapi");
  if (!isObject(root.value) || !field.exists) {
    throw root.error("This is not an OpenAPI document: it has no `openapi` or `swagger` version.");
  }
  // Unquoted, 2.0 and 3.0 arrive as the numbers 2 and 3.
  const version = `${field.key} ${field.value}`;
  if (/^swagger 2(\.0)?$/.test(version)) return "2.0";
  if (/^openapi 3(\.0(\..+)?)?$/.test(version)) return "3.0";
  if (/^openapi 3\.[12](\..+)?$/.test(version)) return "3.1";
  throw field.error(`The version "${version}" is not supported.`, "Use swagger 2.0, or openapi 3.0 or 3.1.");
}

/** Reads a document and every file that it refers to, and gives its root. */
export function openDocument(file: string, read: ReadFile): Part {
  const { root } = new Files(file, read);
  checkReferences(root);
  return root;
}
