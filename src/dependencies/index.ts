import { command } from "./command/index.js";
import type { DependencyType } from "./dependency.js";
import { http } from "./http/index.js";
import { mongodb } from "./mongodb/index.js";
import { mysql } from "./mysql/index.js";
import { postgres } from "./postgres/index.js";
import { redis } from "./redis/index.js";
import { tcp } from "./tcp/index.js";

export const DEPENDENCY_TYPES: DependencyType[] = [postgres, mysql, redis, mongodb, http, tcp, command];

export function dependencyType(name: string): DependencyType | undefined {
  return DEPENDENCY_TYPES.find((type) => type.name === name);
}
