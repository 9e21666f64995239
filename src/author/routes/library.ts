import type { RouteReader } from "./route.js";

/** The two probes of a file that sets up `firedrill/health`. */
export const libraryRoutes: RouteReader = (sources) =>
  sources
    .filter(({ text }) => /["']firedrill[/-]health["']/.test(text) && text.includes("createHealth"))
    .flatMap(({ file, text }) =>
      ["live", "ready"].map((probe) => {
        const custom = new RegExp(`paths:\\s*\\{[^}]*\\b${probe}:\\s*["'\`](/[^"'\`]*)`).exec(text)?.[1];
        return { method: "GET", path: custom ?? `/health/${probe}`, file };
      }),
    );
