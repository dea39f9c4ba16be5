// Opens an editor with the extension in a scratch profile, asks a question through the bridge and prints the receipt.
import { randomBytes } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { downloadAndUnzipVSCode } from "@vscode/test-electron";
import spawn from "cross-spawn";
import { connectAgent } from "./mcp-client.mjs";
import { createProfile, ensureCodeServer, startCodeServer } from "./code-server.mjs";
import { demoEnvironment } from "./demo-environment.mjs";
import { cache, root, vsix } from "./paths.mjs";
import { findOnPath } from "./run.mjs";

await import("./package.mjs");

const scratch = mkdtempSync(join(tmpdir(), "ask-user-"));
const [project, profile] = ["demo", "profile"].map((name) => join(scratch, name));
mkdirSync(project);
writeFileSync(join(project, "README.md"), "# A scratch project for trying Ask User\n");
process.on("SIGINT", () => process.exit(130));
process.on("SIGTERM", () => process.exit(143));

const env = demoEnvironment(scratch, process.env);
const home = env.ASK_USER_HOME;
const hasDesktop = process.platform !== "linux" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
if (!hasDesktop || !(await openDesktop())) await openInBrowser();
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));

const agent = await connectAgent({ home, cwd: project, name: "npm start" });
while ((await agent.call("decision_status")).route !== "editor") await delay(500);
console.log("Asking. Answer in the editor's Ask User panel.");
const question = {
  decision_id: "first",
  question: "Which database should the tests use?",
  options: [
    { label: "SQLite", description: "No server to start.", recommended: true },
    { label: "Postgres", description: "The same as production." },
  ],
};
let receipt;
do receipt = await agent.call("ask_user", question);
while (["pending", "dismissed"].includes(receipt.status) || receipt.error?.temporary);
console.log(JSON.stringify(receipt, null, 2));
await agent.close();

if (!process.stdin.isTTY) process.exit(0);
console.log("The editor stays open for you to look around. Ctrl+C ends this, and deletes its scratch profile.");
console.log("Connect an Agent writes only to scratch configs there. Install the extension to connect a real agent.");
process.stdin.resume();

async function openDesktop() {
  const download = () => downloadAndUnzipVSCode({ cachePath: cache }).catch(() => undefined);
  const code = findOnPath("code") ?? (await download());
  if (!code) return false;
  const flags = ["--new-window", "--skip-welcome", "--disable-workspace-trust", `--extensionDevelopmentPath=${root}`];
  const folders = [`--user-data-dir=${join(profile, "data")}`, `--extensions-dir=${join(profile, "extensions")}`];
  spawn(code, [...flags, ...folders, project], { env, stdio: "ignore" });
  return true;
}

async function openInBrowser() {
  await ensureCodeServer();
  await createProfile(
    profile,
    { "workbench.startupEditor": "none", "workbench.secondarySideBar.defaultVisibility": "hidden" },
    [vsix],
  );
  const password = randomBytes(12).toString("base64url");
  const { url } = await startCodeServer({ profile, env, password });
  console.log(`\nOpen ${url}/?folder=${encodeURI(project)}\nPassword: ${password}\n`);
}
