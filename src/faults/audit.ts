/** The rows of an audit. Each plain fault is one, and three more use a fault in a way of their own. */
import type { AuditFault, Fault, FaultKind, PlainFault } from "../model/fault.js";
import { faultType, PLAIN_FAULTS } from "./index.js";

interface Row {
  condition: string;
  /** The fault to switch on: the first of these that the dependency has. */
  by: Fault[];
}

function answering(text: string): Fault[] {
  return [
    { kind: "status", status: 200, body: text },
    { kind: "stdout", stdout: text, exit: 0 },
  ];
}

const OWN_ROWS: Record<Exclude<AuditFault, PlainFault>, Row> = {
  "down-at-boot": { condition: "is down at boot", by: [{ kind: "down" }] },
  empty: { condition: "gives an empty answer", by: answering("") },
  malformed: { condition: "gives a malformed answer", by: answering('{"result": [1, 2') },
};

export const AUDIT_FAULTS = [...PLAIN_FAULTS, ...Object.keys(OWN_ROWS)] as AuditFault[];

function isOwnRow(name: string): name is keyof typeof OWN_ROWS {
  return Object.hasOwn(OWN_ROWS, name);
}

/** The fault behind a row, if it is among those that a dependency has. */
export function faultOfRow(row: AuditFault, offered: FaultKind[]): Fault | undefined {
  const choices: Fault[] = isOwnRow(row) ? OWN_ROWS[row].by : [{ kind: row }];
  return choices.find(({ kind }) => offered.includes(kind));
}

/** The rows for a dependency that has these faults. The start without it comes last. */
export function auditRows(offered: FaultKind[]): AuditFault[] {
  // Only a store can be read-only. What it gives back is what it was given, so no answer of its is useless.
  const applies = (row: AuditFault): boolean => !(isUselessAnswer(row) && offered.includes("read-only"));
  const rows = AUDIT_FAULTS.filter((row) => row !== "down-at-boot" && applies(row) && faultOfRow(row, offered));
  return [...rows, "down-at-boot"];
}

/** Whether the dependency can serve no call at all under this fault. */
export function isOutage(fault: FaultKind | AuditFault): boolean {
  return isOwnRow(fault) ? OWN_ROWS[fault].by.every(({ kind }) => isOutage(kind)) : !!faultType(fault).isOutage;
}

/** Under these the dependency answers, uselessly. The question then is what the caller is told, not what probes say. */
export function isUselessAnswer(fault: AuditFault): boolean {
  return fault === "empty" || fault === "malformed";
}

/** The words that follow "while": `db is down`. */
export function describeCondition(dependency: string, fault: AuditFault | Fault): string {
  if (typeof fault !== "string") return `${dependency} ${faultType(fault.kind).condition(fault)}`;
  return isOwnRow(fault)
    ? `${dependency} ${OWN_ROWS[fault].condition}`
    : describeCondition(dependency, { kind: fault });
}
