import type { HealthReport } from "./report.js";

/** An HTTP answer in no framework's terms. */
export interface Answer {
  status: number;
  headers: Record<string, string>;
  /** Null for HEAD. */
  body: string | null;
}

/** What every adapter is built on. */
export interface Routes {
  paths: string[];
  /** Undefined when the request is not a probe. `target` is a path, with or without a query. */
  answer(method: string | undefined, target: string | undefined): Promise<Answer> | undefined;
}

/** Serves each report on its path, to GET and HEAD. */
export function createRoutes(reports: Map<string, () => Promise<HealthReport>>): Routes {
  return {
    paths: [...reports.keys()],
    answer(method, target = "") {
      if (method !== "GET" && method !== "HEAD") return undefined;
      const query = target.indexOf("?");
      const report = reports.get(query === -1 ? target : target.slice(0, query));
      return report?.().then((result) => render(result, method));
    },
  };
}

function render(report: HealthReport, method: "GET" | "HEAD"): Answer {
  const body = JSON.stringify(report);
  return {
    status: report.status === "fail" ? 503 : 200,
    headers: {
      "content-type": "application/json; charset=utf-8",
      "content-length": String(Buffer.byteLength(body)),
      "cache-control": "no-store",
    },
    body: method === "HEAD" ? null : body,
  };
}
