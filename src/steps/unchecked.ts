import type { Config } from "../model/config.js";
import type { Note } from "../model/report.js";

/** What the config's own steps ask for, and only a drill's are held to. */
export function notesOnUnchecked(config: Config): Note[] {
  return (["before", "traffic"] as const).flatMap((list) =>
    config[list].flatMap((step) => {
      if (step.kind !== "request" || !step.expect?.queries) return [];
      return {
        message: `\`queries: indexed\` is not checked in \`${list}\`. Send this request in a drill.`,
        ...step.at,
      };
    }),
  );
}
