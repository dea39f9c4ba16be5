import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { condaPrefix, ensureFromConda } from "./conda.mjs";
import { manifest } from "./paths.mjs";

const VERSION = "4.114.0";
const prefix = condaPrefix("code-server", VERSION);
const node = join(prefix, "bin", "node");
// The package's wrapper script mangles arguments, and leaves a second process to keep track of.
const entry = join(prefix, "share", "code-server", "out", "node", "entry.js");

export const ensureCodeServer = () => ensureFromConda("code-server", VERSION);

function profileFlags(profile) {
  const path = (name) => join(profile, name);
  return ["--config", path("config.yaml"), "--user-data-dir", path("data"), "--extensions-dir", path("extensions")];
}

/** A window on a server takes a setting of machine scope only from the server's own file. */
export function writeSettings(profile, settings) {
  const isMachine = ([name]) => manifest.contributes.configuration.properties[name]?.scope === "machine";
  const entries = Object.entries(settings);
  const byFolder = { Machine: entries.filter(isMachine), User: entries.filter((entry) => !isMachine(entry)) };
  for (const [folder, own] of Object.entries(byFolder)) {
    mkdirSync(join(profile, "data", folder), { recursive: true });
    writeFileSync(join(profile, "data", folder, "settings.json"), JSON.stringify(Object.fromEntries(own)));
  }
}

export async function createProfile(profile, settings, extensions) {
  writeSettings(profile, settings);
  await writeFile(join(profile, "config.yaml"), "cert: false\n");
  const installs = extensions.flatMap((file) => ["--install-extension", file]);
  if (installs.length === 0) return;
  const env = { PATH: process.env.PATH, HOME: profile, EXTENSIONS_GALLERY: "{}" };
  await promisify(execFile)(node, [entry, ...profileFlags(profile), ...installs], { env });
}

/** Without a password every local user gets a shell, so only throwaway test profiles may leave it out. */
export async function startCodeServer({ profile, env, password, flags = ["--disable-workspace-trust"] }) {
  const fixed = ["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const child = spawn(
    node,
    [entry, ...profileFlags(profile), ...fixed, ...flags, "--auth", password ? "password" : "none"],
    {
      env: { ...env, EXTENSIONS_GALLERY: "{}", ...(password && { PASSWORD: password }) },
      detached: true,
      stdio: ["ignore", "pipe", "pipe"],
    },
  );
  const exited = once(child, "exit");
  const kill = () =>
    child.exitCode === null && child.signalCode === null && process.kill(-Number(child.pid), "SIGKILL");
  process.once("exit", kill);

  let output = "";
  const url = await new Promise((resolve, reject) => {
    const read = (text) => {
      output += text;
      const address = /listening on (http:\/\/[\d.:]+)\//.exec(output)?.[1];
      if (address) resolve(address);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    void exited.then(() => reject(new Error(`code-server exited:\n${output}`)));
  });
  const stop = async () => {
    process.off("exit", kill);
    kill();
    await exited;
  };
  return { url, stop };
}
