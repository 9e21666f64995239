import * as z from "zod";
import { AUDIT_FAULTS } from "../../../model/fault.js";
import { audit } from "../../../run/audit.js";
import { defineTool, replyWith } from "../tool.js";

export const auditTool = defineTool({
  name: "audit",
  description:
    "Puts each dependency under each fault, and holds the health probes against real requests. " +
    "Needs no drill and writes nothing. It can take minutes: narrow it to stay within your time limit.",
  input: z.strictObject({
    faults: z.array(z.enum(AUDIT_FAULTS)).optional().describe("Only these faults."),
    dependencies: z.array(z.string()).optional().describe("Only these dependencies."),
  }),
  readOnly: false,
  run: async (input, { cwd, config, signal }) => replyWith(await audit({ ...input, cwd, config, signal })),
});
