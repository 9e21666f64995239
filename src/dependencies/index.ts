import type { DependencyType } from "./dependency.js";
import { postgres } from "./postgres/index.js";
import { tcp } from "./tcp/index.js";

export const DEPENDENCY_TYPES: DependencyType[] = [postgres, tcp];

export function dependencyType(name: string): DependencyType | undefined {
  return DEPENDENCY_TYPES.find((type) => type.name === name);
}
