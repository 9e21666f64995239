import type { Span } from "../../../core/errors.js";
import { namesIn, writeTemplate } from "../../../core/template.js";
import type { ProvideContext } from "../../dependency.js";
import type { StubSettings } from "./backend.js";
import type { StubRoute } from "./route.js";

/** A service that makes up its paths would otherwise fill the report. */
const MOST_NOTES = 20;

/** What the stubs of all worlds share. A variable that is not set is an error here, before anything starts. */
export function stubSettings(name: string, at: Span, routes: StubRoute[], context: ProvideContext): StubSettings {
  const { render, onNote } = context;
  const variables = namesIn(routes).filter((it) => it.startsWith("env."));
  const noted = new Set<string>();
  return {
    name,
    routes: routes.map((route) => ({ ...route, path: render(route.path) })),
    env: Object.fromEntries(variables.map((it) => [it, render(writeTemplate([{ name: it }]))])),
    report(message) {
      if (noted.size < MOST_NOTES) noted.add(message);
      const more = `${name}'s stub left more calls unanswered than the ${MOST_NOTES} that are listed.`;
      onNote?.({ message: noted.has(message) ? message : more, ...at });
      return noted.has(message);
    },
  };
}
