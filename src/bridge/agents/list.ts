import type { Agent } from "./agent.js";
import { claude } from "./claude.js";
import { codex } from "./codex.js";
import { gemini } from "./gemini.js";
import { opencode } from "./opencode.js";

/** In order of preference. */
export const AGENTS: Agent[] = [claude, codex, gemini, opencode];
