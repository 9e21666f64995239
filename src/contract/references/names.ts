import type { Part } from "../part.js";
import { eachMapping } from "./mappings.js";
import { idOf } from "./scope.js";

/** Schemas by their `$id` and their anchors. Most documents only use pointers, so nothing is read until it is asked for. */
export class Names {
  readonly #unread: Part[] = [];
  readonly #seen = new Set<unknown>();
  readonly #byAddress = new Map<string, Part>();
  /** By the value of their resource. */
  readonly #anchors = new Map<unknown, Map<string, Part>>();

  add(part: Part): void {
    this.#unread.push(part);
  }

  at(address: string): Part | undefined {
    this.#read();
    return this.#byAddress.get(address);
  }

  anchor(resource: Part, name: string): Part | undefined {
    this.#read();
    return this.#anchors.get(resource.value)?.get(name);
  }

  #read(): void {
    for (const part of this.#unread.splice(0)) eachMapping(part, this.#seen, (one) => this.#note(one));
  }

  #note(part: Part): void {
    const { resource, address, dialect } = part.scope;
    if (resource === part && !this.#byAddress.has(address)) this.#byAddress.set(address, part);
    // Before 2019-09, an anchor is the fragment of an `$id`.
    for (const name of [part.read("$anchor"), part.read("$dynamicAnchor"), idOf(part, dialect)?.split("#")[1]]) {
      if (typeof name !== "string" || !name) continue;
      const anchors = this.#anchors.get(resource.value) ?? new Map<string, Part>();
      this.#anchors.set(resource.value, anchors.set(name, part));
    }
  }
}
