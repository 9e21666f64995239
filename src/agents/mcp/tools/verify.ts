import { dirname } from "node:path";
import * as z from "zod";
import { baseFor, verifyForAgent } from "../../verify.js";
import { FULL_MEANING, replyWith } from "../report-reply.js";
import { defineTool } from "../tool.js";

export const verifyTool = defineTool({
  name: "verify",
  description:
    "Starts the service, breaks its dependencies and replays the drills, the base branch's included. " +
    "Says what failed, where, and what to do. Only a run with no paths and no grep is the merge gate.",
  input: z.strictObject({
    paths: z.array(z.string()).optional().describe("Drill files or folders to run, in place of all."),
    grep: z.string().optional().describe("Run only the scenarios whose name matches."),
    cold: z.boolean().optional().describe("Also run each scenario alone, from a fresh start."),
    budgets: z.boolean().optional().describe("Also sample and force the time budgets."),
    explore: z.boolean().optional().describe("Also fail each call inside each request."),
    upgrade: z.boolean().optional().describe("Also rehearse the deploy: the migration, its locks, and the old code."),
    full: z.boolean().optional().describe(FULL_MEANING),
  }),
  readOnly: false,
  async run({ full, ...input }, { base, ...call }) {
    const folder = call.config === undefined ? call.cwd : dirname(call.config);
    return replyWith(await verifyForAgent({ ...input, ...call }, baseFor(folder, base)), full);
  },
});
