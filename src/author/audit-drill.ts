/** `audit --record`: the cells that came out honest, as a drill that `verify` replays. */
import { existsSync, rmSync } from "node:fs";
import { posix, relative, resolve } from "node:path";
import { UsageError } from "../core/errors.js";
import { passes } from "../criteria/answers.js";
import { describeCondition } from "../faults/audit.js";
import { PLAIN_FAULTS } from "../faults/index.js";
import type { Config, Probe, Project } from "../model/config.js";
import type { MatrixCell, Report } from "../model/report.js";
import { drillsAmong } from "../project/discover.js";
import { loadConfig } from "../project/load.js";
import { createFile } from "../project/save.js";
import { writeYaml } from "../project/write-yaml.js";
import { audit } from "../run/audit.js";
import { conclude, failedReport, failureOf } from "../run/conclude.js";
import type { AuditOptions } from "../run/options.js";
import { record } from "../run/record.js";
import { describeDuration } from "../util/duration.js";
import type { JsonObject } from "../util/json.js";
import { findRouteFile } from "./routes/index.js";

function ask({ path, headers }: Probe, expect: JsonObject): JsonObject {
  return { request: `GET ${path}`, ...(headers && { headers }), expect };
}

function scenarioFor(cell: MatrixCell, { service }: Config, ready: Probe, healthyStatus: number): JsonObject[] {
  const fault = PLAIN_FAULTS.find((plain) => plain === cell.fault);
  const status = cell.ready?.status;
  if (!fault || !status || cell.verdict === "no effect") return [];
  const failing = !passes({ status });
  const steps = [
    ask(ready, { status: healthyStatus, eventually: describeDuration(service.recoverWithin) }),
    { fault: { [cell.dependency]: fault } },
    ask(ready, {
      status,
      ...(failing && { names: cell.dependency }),
      eventually: describeDuration(service.detectWithin),
    }),
    ...(service.live && cell.live?.status ? [ask(service.live, { status: cell.live.status })] : []),
    { heal: cell.dependency },
    ask(ready, { status: healthyStatus, eventually: describeDuration(service.recoverWithin) }),
  ];
  return [
    { name: `${failing ? "not ready" : "still ready"} while ${describeCondition(cell.dependency, fault)}`, steps },
  ];
}

function healthyStatusOf({ scenarios }: Report, { line }: Probe["at"]): number {
  const answers = scenarios.flatMap(({ timeline }) =>
    timeline.flatMap((event) => (event.kind === "exchange" && event.line === line ? event.answer : [])),
  );
  return answers.find(passes)?.status ?? 200;
}

function destination(
  { root }: Project,
  ready: Probe,
  { cwd = process.cwd(), out }: { cwd?: string; out?: string },
): string {
  const route = posix.parse(findRouteFile(root, ready.path) ?? "health");
  const file =
    out === undefined ? posix.join(route.dir, `${route.name}.audit.drill.yaml`) : relative(root, resolve(cwd, out));
  if (drillsAmong([file]).length === 0)
    throw new UsageError("--out must end in .drill.yaml, and lie under the project's folder.");
  if (existsSync(resolve(root, file))) {
    throw new UsageError("The file already exists.", {
      at: { file },
      next: "Refresh it with `firedrill record`, or name another with --out.",
    });
  }
  return file;
}

async function pin(
  project: Project,
  ready: Probe,
  file: string,
  audited: Report,
  options: AuditOptions,
): Promise<Report> {
  const healthy = healthyStatusOf(audited, ready.at);
  // An audit passes with an accepted lie, which is still not to be pinned.
  const wrong = (audited.known ?? []).filter(({ severity }) => severity === "error").map(({ scenario }) => scenario);
  const sound = (audited.matrix ?? []).filter(({ scenario }) => !wrong.includes(scenario));
  const scenarios = sound.flatMap((cell) => scenarioFor(cell, project.config, ready, healthy));
  if (scenarios.length === 0)
    throw new UsageError(
      wrong.length > 0
        ? "Each fault that changed an answer has a known finding, so there is nothing to record."
        : "No fault changed an answer, so there is nothing to record.",
    );
  createFile(project.root, file, writeYaml({ version: 1, scenarios }, { blockLevels: 5 }));
  const recorded = await record({ ...options, strict: false, paths: [resolve(project.root, file)] });
  if (recorded.ok) return { ...audited, written: [file] };
  rmSync(resolve(project.root, file));
  const { ok, exitCode, error, findings } = recorded;
  const notes = [...audited.notes, { message: "The audit passed, but its drill did not replay, so it was not kept." }];
  return { ...audited, ok, exitCode, error, findings: [...audited.findings, ...findings], notes, written: [] };
}

/** Audits, and writes the drill only if the audit passes: a recording of a lie would pin the lie. Never throws. */
export async function auditAndRecord(options: AuditOptions & { out?: string }): Promise<Report> {
  let audited: Report | undefined;
  try {
    const project = loadConfig(options);
    const { ready, at } = project.config.service;
    if (!ready) throw new UsageError("--record needs `service.ready`.", { at });
    const file = destination(project, ready, options);
    audited = await audit(options);
    if (audited.ok) return await pin(project, ready, file, audited, options);
    return {
      ...audited,
      written: [],
      notes: [...audited.notes, { message: "Nothing was recorded, since the audit did not pass." }],
    };
  } catch (error) {
    if (!audited) return failedReport("audit", error);
    const { version, ok, exitCode, error: none, ...draft } = audited;
    return conclude(draft, { failure: failureOf(error) });
  }
}
