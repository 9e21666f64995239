/** A drill file as a Postman collection: the same requests, with each recorded status and body checked. */

interface Step {
  request: string;
  headers?: Record<string, string>;
  json?: unknown;
  capture?: Record<string, string>;
  recorded?: { status: number; json?: unknown };
}

export interface Drill {
  scenarios: { steps: Step[] }[];
}

export interface Config {
  before: Step[];
}

/** Runs in Newman. As in firedrill, a placeholder stands for any value, and a new field passes. */
const FITS = `
  function fits(want, got) {
    if (typeof want === "string" && /{{( any|.guid)/.test(want)) return got !== undefined && got !== null;
    if (typeof want === "string" && want.includes("{{")) return pm.variables.replaceIn(want) === String(got);
    if (want === null || typeof want !== "object") return want === got;
    if (got === null || typeof got !== "object" || (Array.isArray(want) && want.length !== got.length)) return false;
    return Object.keys(want).every((key) => fits(want[key], got[key]));
  }`;

/** Postman's own variables take the place of firedrill's. */
function translate(value: unknown): string {
  return JSON.stringify(value)
    .replace(/\$\{\{ vars\.(\w+) \}\}/g, "{{$1}}")
    .replaceAll("${{ uuid }}", "{{$guid}}");
}

function itemOf({ request, headers = {}, json, capture = {}, recorded }: Step, url: string): unknown {
  const [method, path] = request.split(/ (.*)/);
  const exec = [
    FITS,
    ...Object.entries(capture).map(([name, at]) => `pm.variables.set("${name}", pm.response.json()${at.slice(1)});`),
    `pm.test("status", () => pm.response.to.${recorded ? `have.status(${recorded.status})` : "be.success"});`,
    recorded?.json ? `pm.test("body", () => pm.expect(fits(${translate(recorded.json)}, pm.response.json())).ok);` : "",
  ];
  const header = Object.entries({ ...headers, "content-type": "application/json" }).map(([key, value]) => ({
    key,
    value,
  }));
  const body = json === undefined ? undefined : { mode: "raw", raw: JSON.stringify(json) };
  return {
    request: JSON.parse(translate({ method, url: url + path, header, body })),
    event: [{ listen: "test", script: { exec } }],
  };
}

export function collectionOf({ before }: Config, { scenarios }: Drill, url: string): unknown {
  const steps = [...before, ...scenarios.flatMap((scenario) => scenario.steps)];
  return { info: { name: "happy paths" }, item: steps.map((step) => itemOf(step, url)) };
}
