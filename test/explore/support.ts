import type { Report } from "../../src/model/report.js";
import { Sandbox } from "../support/cli.js";

/** A copy of one of the services here, with only the scenarios of these names, or with all. */
function copyOf(service: string, names: string[]) {
  const sandbox = new Sandbox().copy(import.meta.dirname, service);
  const file = `${service}.drill.yaml`;
  const [head, ...scenarios] = sandbox.read(file).split(/^(?= {2}- name: )/m);
  const kept = scenarios.filter((text) => names.length === 0 || names.some((name) => text.includes(`name: ${name}\n`)));
  return sandbox.write({ [file]: [head, ...kept].join("") }).link("pg");
}

export const shop = (...names: string[]) => copyOf("shop", names);
export const market = (...names: string[]) => copyOf("market", names);
export const salon = (...names: string[]) => copyOf("salon", names);
export const board = (...names: string[]) => copyOf("board", names);
export const gallery = (...names: string[]) => copyOf("gallery", names);
export const notes = () => copyOf("notes", []);

/** The notes, with one scenario: the owner makes a note, captured as `docToken`, and then takes these steps. */
export function notesWith(...steps: object[]) {
  const making = { request: "POST /notes", json: { title: "Ada's plans" }, capture: { docToken: "$.id" } };
  const signed = [making, ...steps].map((step) => ({
    ...step,
    headers: { authorization: "Bearer ${{ vars.token }}" },
  }));
  return notes().write({ "notes.drill.yaml": JSON.stringify({ scenarios: [{ name: "notes", steps: signed }] }) });
}

export function explore(sandbox: Sandbox, CHANGES = "", ...flags: string[]) {
  return sandbox.report(["explore", ...flags], { CHANGES });
}

/** A line for each finding, and for the error if there is one. */
export function found({ findings, error }: Report) {
  const lines = findings.map(({ rule, severity, route, atStake }) =>
    [rule, severity === "warning" && "(warning)", route, atStake && `[${atStake.join(", ")}]`]
      .filter(Boolean)
      .join(" "),
  );
  return [...lines, ...(error ? [error.message] : [])];
}

export function cellsOf({ explored = [] }: Report) {
  return explored.flatMap(({ route, calls }) =>
    calls.flatMap(({ dependency, call, ways }) =>
      Object.entries(ways).map(([way, cell]) => ({ route, dependency, call, way, ...cell })),
    ),
  );
}

/** The trials of one kind that fail no call. */
export function othersOf({ explored = [] }: Report, wanted: string) {
  return explored.flatMap(({ route, others }) =>
    others.flatMap((cell) => (cell.kind === wanted ? { route, ...cell } : [])),
  );
}
