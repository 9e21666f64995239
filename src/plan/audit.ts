import { UsageError } from "../core/errors.js";
import { AUDIT_FAULTS, auditRows } from "../faults/audit.js";
import type { Config } from "../model/config.js";
import type { Plan } from "../model/task.js";
import { suggest } from "../util/text.js";
import { cellTask, coldTasks, leakTask } from "./tasks.js";

export interface AuditFilter {
  /** Only these faults. */
  faults?: string[];
  /** Only these dependencies. */
  dependencies?: string[];
}

function checkAmong(noun: string, asked: string[] | undefined, known: readonly string[]): void {
  const unknown = asked?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`Unknown ${noun} "${unknown}". ${suggest(unknown, known)}`);
}

/** Every dependency under every fault that its type has, each in a world of its own. */
export function planAudit(config: Config, filter: AuditFilter): Plan {
  const probe = config.service.ready ?? config.service.live;
  if (!probe)
    throw new UsageError("There is no probe to audit.", {
      at: config.service.at,
      next: "Set `service.ready`, or at least `service.live`.",
    });
  checkAmong("fault", filter.faults, AUDIT_FAULTS);
  checkAmong(
    "dependency",
    filter.dependencies,
    config.dependencies.map(({ name }) => name),
  );

  const cells = config.dependencies
    .filter(({ name }) => filter.dependencies?.includes(name) ?? true)
    .flatMap((dependency) => auditRows(dependency.faults).map((fault) => cellTask(dependency, fault)))
    .filter(({ fault }) => filter.faults?.includes(fault) ?? true);
  if (cells.length === 0) {
    const next = filter.faults
      ? "Those faults apply to none of those dependencies."
      : "List the service's `dependencies`.";
    throw new UsageError("There is nothing to break.", { at: { file: config.file }, next });
  }
  const worlds = [...cells, leakTask(probe.at)].map((task) => [task]);
  return { worlds, timed: coldTasks(config), onSuspicion: [], skipped: [] };
}
