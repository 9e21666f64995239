/** `accept`: a report's findings as entries of `firedrill.accepted.yaml`. */
import { resolve } from "node:path";
import { EXIT, type ExitCode, UsageError } from "../core/errors.js";
import { isRuleId } from "../core/rules.js";
import { assignEntries, countSteps, entryFor, isCounted, usualRunOf } from "../criteria/accepted.js";
import type { RunKind } from "../model/accepted.js";
import type { Project } from "../model/config.js";
import type { Finding, Note, Report, ReportError } from "../model/report.js";
import { ACCEPTABLE_RULES, ACCEPTED_FILE, WEAKENED_REFUSAL } from "../project/accepted.js";
import { type NewEntry, withEntries } from "../project/append-accepted.js";
import { loadConfig } from "../project/load.js";
import { createFile, replaceFile } from "../project/save.js";
import { failureOf } from "../run/conclude.js";
import { folderInRepository } from "../run/job.js";
import { groupBy, unique } from "../util/group.js";
import { plural, suggest } from "../util/text.js";
import { schemaComment } from "./init/lines.js";

export interface AcceptOptions {
  /** A report, or the path of its JSON. Give all the shards of a run together. */
  report: Report | string | (Report | string)[];
  /** Why these findings are put up with. */
  reason: string;
  /** Only the findings of this rule. */
  rule?: string;
  cwd?: string;
  config?: string;
}

export interface AcceptResult {
  ok: boolean;
  exitCode: ExitCode;
  error: ReportError | null;
  /** The entries that were written. None if the file covered every finding already. */
  added: NewEntry[];
  notes: Note[];
}

/** Reads the JSON at these paths, and names each report by its file. */
export type ReadReports = (paths: string[]) => { name: string; report: Report }[];

const HEADING = "# Findings that are known, and fail nothing. Remove an entry once its finding is fixed.";

function runKindOf({ rule, scenario, replay }: Finding, { command, explored, budgets }: Report): RunKind {
  const isIn = (rows: { scenario: string }[] = []): boolean => rows.some((row) => row.scenario === scenario);
  if (replay !== undefined || isIn(explored)) return "explore";
  if (isIn(budgets)) return "budgets";
  if (command === "audit" || command === "explore") return command;
  return usualRunOf(rule) === "audit" ? "verify" : usualRunOf(rule);
}

function checkOptions({ reason, rule }: AcceptOptions): void {
  if (!reason?.trim()) throw new UsageError("--reason must say why these findings are put up with.");
  if (rule === "weakened") throw new UsageError(WEAKENED_REFUSAL.message, { next: WEAKENED_REFUSAL.next });
  if (rule !== undefined && !isRuleId(rule))
    throw new UsageError(`Unknown rule "${rule}". ${suggest(rule, ACCEPTABLE_RULES)}`);
}

function checkReport(name: string, { findings, explored, folder }: Report, { root }: Project): void {
  // Only a finding of `explore`'s can have nothing at stake but its dependency.
  const isVague = ({ rule, route, atStake, dependency }: Finding): boolean =>
    rule !== "weakened" && !route && !atStake?.length && !(explored && dependency);
  if (findings.some(isVague)) {
    throw new UsageError(`${name} is from an older firedrill, and does not say what its findings have at stake.`, {
      next: "Run the command again with this version and --json-file, and accept that report.",
    });
  }
  const here = folderInRepository(root);
  if (folder && here && folder !== here)
    throw new UsageError(`${name} is of the project in ${folder}, not ${here}.`, { next: `Accept it in ${folder}.` });
}

function entriesFor(reports: Report[], chosen: Finding[], project: Project, reason: string): NewEntry[] {
  const kinds = new Map(reports.flatMap((report) => report.findings.map((one) => [one, runKindOf(one, report)])));
  // What the run knew already takes up the steps of its entries.
  const assigned = assignEntries([...reports.flatMap(({ known = [] }) => known), ...chosen], project.accepted ?? []);
  const alike = groupBy(
    chosen.filter((finding) => !assigned.has(finding)),
    (finding) => JSON.stringify({ ...entryFor(finding), failing: !!finding.failing }),
  );
  return [...alike.values()].map((group) => {
    const [first] = group;
    const steps = isCounted(first.rule) ? countSteps(group) : 1;
    // One run joins what two shards have found apart.
    const failing = first.failing && unique(group.flatMap((one) => one.failing ?? [])).sort();
    return { ...entryFor({ ...first, failing }), steps, seenIn: kinds.get(first) ?? "verify", reason };
  });
}

function save({ root, read }: Project, entries: NewEntry[]): void {
  const original = read(ACCEPTED_FILE);
  const heading = [...schemaComment(root, ACCEPTED_FILE, "accepted"), HEADING, ""].join("\n");
  const bytes = withEntries(original ?? Buffer.from(heading), entries);
  if (original) replaceFile(root, ACCEPTED_FILE, bytes);
  else createFile(root, ACCEPTED_FILE, bytes.toString());
}

function addEntries(options: AcceptOptions, read: ReadReports): Pick<AcceptResult, "added" | "notes"> {
  checkOptions(options);
  const { cwd, rule } = options;
  const project = loadConfig(options);
  const named = [options.report]
    .flat()
    .flatMap((report) =>
      typeof report === "string" ? read([cwd ? resolve(cwd, report) : report]) : { name: "The report", report },
    );
  for (const { name, report } of named) checkReport(name, report, project);
  const reports = named.map(({ report }) => report);
  const findings = reports.flatMap((report) => report.findings);
  const asked = findings.filter((finding) => rule === undefined || finding.rule === rule);
  const chosen = asked.filter((finding) => finding.rule !== "weakened");
  const added = entriesFor(reports, chosen, project, options.reason.trim());
  if (added.length > 0) save(project, added);

  const others = unique(findings.map((finding) => finding.rule)).join(", ");
  const messages = [
    asked.length === 0 && `The report has no finding${rule && others ? ` of ${rule}, only of ${others}` : ""}.`,
    chosen.length > 0 && added.length === 0 && `${ACCEPTED_FILE} covers ${plural(chosen.length, "finding")} already.`,
    chosen.length < asked.length && `${WEAKENED_REFUSAL.message} ${WEAKENED_REFUSAL.next}`,
    ...reports.map(({ error }) => error && `The run stopped early, so it may have missed findings: ${error.message}`),
  ];
  return { added, notes: messages.flatMap((message) => (message ? { message } : [])) };
}

/** Adds an entry for each finding that the file does not cover yet. Never throws. */
export function acceptFindings(options: AcceptOptions, read: ReadReports): AcceptResult {
  try {
    return { ok: true, exitCode: EXIT.proven, error: null, ...addEntries(options, read) };
  } catch (error) {
    return { ok: false, ...failureOf(error), added: [], notes: [] };
  }
}
