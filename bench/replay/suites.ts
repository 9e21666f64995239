/** The same checks, a status and one field of each answer, in each tool's own format. */
const ids = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

export function drill(count: number): string {
  const steps = ids(count).map(
    (id) => `      - request: GET /items/${id}\n        expect: { status: 200, json: { id: ${id} } }\n`,
  );
  return `version: 1\nscenarios:\n  - name: items\n    steps:\n${steps.join("")}`;
}

export function stepCiWorkflow(count: number, url: string): string {
  const steps = ids(count).map(
    (id) =>
      `      - http:\n          url: ${url}/items/${id}\n          method: GET\n          check: { status: 200, jsonpath: { $.id: ${id} } }\n`,
  );
  return `version: "1.1"\nname: items\ntests:\n  items:\n    steps:\n${steps.join("")}`;
}

export function postmanCollection(count: number, url: string): string {
  const item = ids(count).map((id) => {
    const exec = `pm.test("item", () => { pm.response.to.have.status(200); pm.expect(pm.response.json().id).to.equal(${id}); });`;
    return { request: `${url}/items/${id}`, event: [{ listen: "test", script: { exec } }] };
  });
  return JSON.stringify({ info: { name: "items" }, item });
}

/** The least that Node can do: the requests and the checks, with no file to read. */
export function bareScript(count: number, url: string): string {
  return `import { get } from "node:http";
import { json } from "node:stream/consumers";
for (let id = 1; id <= ${count}; id++) {
  const response = await new Promise((resolve) => get("${url}/items/" + id, resolve));
  if (response.statusCode !== 200 || (await json(response)).id !== id) process.exit(1);
}`;
}
