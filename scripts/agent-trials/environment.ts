/** The whole environment for one run of an agent: an empty home, a dummy key, and the mock as its only model. */
import { existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { binFolder, type Program } from "./install.js";
import { isIsolated } from "./namespace.js";

type Variables = Record<string, string>;

const DUMMY_KEY = "dummy-key-for-the-mock";
/** Linked one by one, so that no agent installed on the machine is ever on the PATH. */
const TOOLS = ["sh", "bash", "env", "git", "cat", "ls", "uname", "ps", "which"];

const SETUP: Record<Program, (home: string, url: string, key: string | undefined) => Variables> = {
  claude: (home, url, key) => ({
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    ANTHROPIC_BASE_URL: url,
    ...(key && { ANTHROPIC_API_KEY: key }),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
  }),
  codex: (home, url, key) => {
    const config = [
      `openai_base_url = "${url}/v1"`,
      "check_for_update_on_startup = false",
      "analytics.enabled = false",
    ];
    write(join(home, ".codex", "config.toml"), `${config.join("\n")}\n`);
    return { CODEX_HOME: join(home, ".codex"), ...(key && { CODEX_API_KEY: key }) };
  },
  gemini: (home, url, key) => {
    const settings = {
      ...(key && { security: { auth: { selectedType: "gemini-api-key" } } }),
      model: { name: "gemini-2.5-flash" },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
    };
    write(join(home, ".gemini", "settings.json"), JSON.stringify(settings));
    return { GEMINI_CLI_HOME: home, ...(key && { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key }) };
  },
  opencode: (home, url, key) => {
    const config = {
      model: "anthropic/claude-sonnet-4-5",
      enabled_providers: ["anthropic"],
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: key } } },
    };
    write(join(home, ".config", "opencode", "opencode.json"), JSON.stringify(config));
    return { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_LSP_DOWNLOAD: "1" };
  },
};

/**
 * Fills the empty folder `home` with the program's settings, and returns every variable that it should get.
 * With `loggedIn: false` it has no key at all.
 */
export function agentEnvironment(
  program: Program,
  home: string,
  modelUrl: string,
  { loggedIn = true } = {},
): Variables {
  if (!isIsolated()) throw new Error("Agent programs run only inside the namespace: call preparePrograms() first.");
  const bin = join(home, "bin");
  mkdirSync(bin, { recursive: true });
  symlinkSync(join(binFolder(program), program), join(bin, program));
  symlinkSync(process.execPath, join(bin, "node"));
  for (const tool of TOOLS) {
    const path = [`/usr/bin/${tool}`, `/bin/${tool}`].find(existsSync);
    if (path) symlinkSync(path, join(bin, tool));
  }
  return { HOME: home, PATH: bin, ...SETUP[program](home, modelUrl, loggedIn ? DUMMY_KEY : undefined) };
}

function write(file: string, text: string): void {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}
