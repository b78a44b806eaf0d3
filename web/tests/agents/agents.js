/** How each coding agent is started with made-up keys, against the scripted model. */

import { execFileSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CART } from "./model-scripts.js";

const ANTHROPIC_KEY = "00000000000000000000";

/** `prompt` shows that it is ready, `asks` that its dialog is open, and `yes` is the key that approves. */
const ALL = {
  claude: {
    command: "claude --permission-mode manual",
    prompt: "for shortcuts",
    asks: "Do you want to proceed?",
    yes: "1",
    reportsState: true,
  },
  codex: {
    command: "codex",
    prompt: "mock-model",
    asks: "Yes, proceed",
    yes: "1",
    reportsState: true,
  },
  // For a second or so after it shows its prompt, it takes an Enter after a paste for a line end.
  gemini: {
    startsSlowly: true,
    command: "gemini",
    prompt: "Type your message",
    asks: "Allow once",
    yes: "1",
  },
  opencode: { command: "opencode", prompt: "Ask anything", asks: "Allow once" },
};

/** Codex with the name of a real model, with which it takes commands and patches only in a script. */
export const CODEX_WITH_SCRIPTS = {
  ...ALL.codex,
  name: "codex",
  command: "codex --model gpt-6.2-sol",
  prompt: "GPT-6.2-Sol",
};

export const AGENTS = (process.env.AGENTS ?? "")
  .split(" ")
  .filter(Boolean)
  .map((name) => ({ name, ...ALL[name] }));

/** Call it once the agent shows its prompt. Nothing on its screen tells when its start has ended. */
export const untilItTakesEnter = (agent) => sleep(agent.startsSlowly ? 4000 : 0);

export function requireSandbox() {
  if (Object.keys(networkInterfaces()).join() !== "lo") {
    throw new Error("This runs only under scripts/with-agents, which leaves it no network.");
  }
}

/** Ends the server that the first `codex` starts and all of them share, and its updater. */
export function stopCodexServer(machine) {
  for (const name of ["daemon-updater", "daemon"]) {
    const record = machine.read(`.codex/app-server-daemon/${name}.pid`);
    try {
      if (record) process.kill(JSON.parse(record).pid, "SIGKILL");
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

/**
 * Gives the machine settings that skip each agent's onboarding, and a project in `~/shop`.
 * Disposing of the machine then also ends Codex's server.
 */
export function setUpAgents(machine, model) {
  const shop = join(machine.home, "shop");
  const write = (path, settings) => machine.write(path, JSON.stringify(settings));
  execFileSync("git", ["init", "-q", shop]);
  machine.write("shop/src/cart.js", CART);
  model.project = shop;
  const { dispose } = machine;
  machine.dispose = async () => {
    stopCodexServer(machine);
    await dispose();
  };
  Object.assign(machine.env, {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: `sk-ant-mock-${ANTHROPIC_KEY}`,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    MOCK_KEY: "made-up",
    GEMINI_API_KEY: "made-up",
    GOOGLE_GEMINI_BASE_URL: model.url,
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
  });
  // A session that the phone starts or restarts gets its environment from the login shell.
  const variables = Object.entries(machine.env).map(([name, value]) => `${name}='${value}'`);
  machine.write(".bash_profile", `export PS1='$ ' ${variables.join(" ")}\n`);
  write(".claude.json", {
    hasCompletedOnboarding: true,
    theme: "dark",
    customApiKeyResponses: { approved: [ANTHROPIC_KEY], rejected: [] },
    projects: { [shop]: { hasTrustDialogAccepted: true } },
  });
  machine.write(
    ".codex/config.toml",
    `model = "mock-model"
    model_provider = "mock"
    check_for_update_on_startup = false
    analytics.enabled = false
    feedback.enabled = false
    features.daemon_updates = false
    model_providers.mock = { name = "mock", base_url = "${model.url}/v1", env_key = "MOCK_KEY", wire_api = "responses" }
    projects."${shop}".trust_level = "trusted"`,
  );
  write(".gemini/settings.json", {
    security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    model: { name: "gemini-2.5-pro" },
  });
  write(".config/opencode/opencode.json", {
    autoupdate: false,
    share: "disabled",
    model: "anthropic/claude-sonnet-4-5",
    permission: { bash: "ask", edit: "ask" },
    provider: { anthropic: { options: { baseURL: `${model.url}/v1` } } },
  });
}
