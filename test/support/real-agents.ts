import { execFile } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cli, root } from "../../scripts/paths.mjs";

const packages = join(root, "test", "agents", "binaries", "node_modules");
const platform = `${process.platform}-${process.arch}`;
const PATH = "/usr/bin:/bin";

function codexBinary() {
  const vendor = join(packages, "@openai", `codex-${platform}`, "vendor");
  return join(
    vendor,
    readdirSync(vendor, { recursive: true }).find((path) => path.endsWith("/codex") && !path.includes("resources")),
  );
}

/** Resolves however the program exits. `child` is there to signal it. */
export function runProgram(command, args, { input = "", ...options }) {
  let child;
  const result = new Promise((resolve) => {
    child = execFile(command, args, options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on("error", () => {}).end(input);
  });
  return Object.assign(result, { child });
}

export function runCli(userHome, args, { env, ...options } = {}) {
  return runProgram(process.execPath, [cli, ...args], {
    cwd: userHome,
    env: { PATH, HOME: userHome, ...env },
    ...options,
  });
}

/** Points Codex at the scripted model, and returns a script that runs the pinned binary with an empty environment. */
export function prepareCodex(userHome, model, { modelName = "gpt-5.5", provider = "scripted", more = "" } = {}) {
  mkdirSync(join(userHome, ".codex"), { recursive: true });
  const off = [
    "plugins",
    "remote_plugin",
    "apps",
    "daemon_auto_start",
    "daemon_updates",
    "in_app_updates",
    "shell_snapshot",
  ];
  const config = `model = "${modelName}"
model_provider = "${provider}"
chatgpt_base_url = "${model.url}/backend-api/"
openai_base_url = "${model.url}/v1"
check_for_update_on_startup = false
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", metrics_exporter = "none" }
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1", env_key = "MADE_UP_KEY", wire_api = "responses" }

[features]
${off.map((feature) => `${feature} = false`).join("\n")}
${more}
`;
  writeFileSync(join(userHome, ".codex", "config.toml"), config);
  const script = join(userHome, "codex");
  const env = `PATH=${PATH} HOME='${userHome}' TMPDIR="\${TMPDIR:-/tmp}" MADE_UP_KEY=made-up`;
  writeFileSync(
    script,
    `#!/bin/sh\necho $$ >> '${userHome}/codex.pids'\nexec env -i ${env} '${codexBinary()}' "$@"\n`,
    { mode: 0o755 },
  );
  return script;
}

/** Signs Codex in to a made-up account, which only the scripted model ever hears of. */
export function signCodexIn(userHome) {
  const account = { chatgpt_plan_type: "plus", chatgpt_account_id: "made-up", chatgpt_user_id: "made-up" };
  const claims = { email: "test@example.com", exp: 4_000_000_000, "https://api.openai.com/auth": account };
  const token = [{ alg: "none" }, claims, "made-up"]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const tokens = { id_token: token, access_token: token, refresh_token: "made-up", account_id: "made-up" };
  writeFileSync(
    join(userHome, ".codex", "auth.json"),
    JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date() }),
  );
}

export function runClaude(userHome, model, cwd, args) {
  const switches = [
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL",
  ];
  const env = {
    PATH,
    HOME: userHome,
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "made-up",
    ...Object.fromEntries(switches.map((name) => [name, "1"])),
  };
  return runProgram(join(packages, "@anthropic-ai", `claude-code-${platform}`, "claude"), args, { cwd, env });
}
