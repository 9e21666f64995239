import * as z from "zod";
import { explore } from "../../../run/explore.js";
import { FULL_MEANING, replyWith } from "../report-reply.js";
import { defineTool } from "../tool.js";

export const exploreTool = defineTool({
  name: "explore",
  description:
    "Fails each database, HTTP and program call inside each request of the drills, one at a time, and reports " +
    "writes that are lost, half done or done twice. It also finds races, dropped owner checks and N+1 queries. " +
    "Use it after changing a handler.",
  input: z.strictObject({
    paths: z.array(z.string()).optional().describe("Drill files or folders to explore, in place of all."),
    grep: z.string().optional().describe("Explore only the scenarios whose name matches."),
    maxTime: z.string().optional().describe("Stop after this long, such as 50s, and list what is left."),
    full: z.boolean().optional().describe(FULL_MEANING),
  }),
  readOnly: false,
  run: async ({ full, ...input }, { cwd, config, signal }) =>
    replyWith(await explore({ ...input, cwd, config, signal }), full),
});
