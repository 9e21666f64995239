import type { DependencyTypeName } from "../model/config.js";
import { command } from "./command/index.js";
import type { AnyDependencyType } from "./dependency.js";
import { http } from "./http/index.js";
import { mongodb } from "./mongodb/index.js";
import { mysql } from "./mysql/index.js";
import { postgres } from "./postgres/index.js";
import { redis } from "./redis/index.js";
import { s3 } from "./s3/index.js";
import { smtp } from "./smtp/index.js";
import { tcp } from "./tcp/index.js";

const BY_NAME: Record<DependencyTypeName, AnyDependencyType> = {
  postgres,
  mysql,
  redis,
  mongodb,
  s3,
  smtp,
  http,
  tcp,
  command,
};

export const DEPENDENCY_TYPES = Object.values(BY_NAME);

export function dependencyType(name: string): AnyDependencyType | undefined {
  return DEPENDENCY_TYPES.find((type) => type.name === name);
}
