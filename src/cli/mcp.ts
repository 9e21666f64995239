import type { Command } from "commander";

export function register(program: Command): void {
  program
    .command("mcp")
    .description("serve drills, verify and audit to a coding agent, over MCP on stdio")
    .option("--config <file>", "the config file (default: the nearest firedrill.yaml upward)")
    .option("--base <ref>", "the branch to hold the work against (default: origin's default branch, main or master)")
    .action(async (flags: { config?: string; base?: string }) => {
      const { serve } = await import("../gate/mcp/server.js");
      await serve({ ...flags, cwd: process.cwd() });
    });
}
