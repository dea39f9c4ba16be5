import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { condaPrefix, ensureFromConda } from "./conda.mjs";

const VERSION = "2.21.0";

// A test asks for its messages far more often than ntfy allows by default.
const FOR_POLLING = ["--visitor-request-limit-burst", "100000"];

export const ensureNtfy = () => ensureFromConda("ntfy", VERSION);

export async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

/** A real ntfy server on loopback. It keeps its messages in memory. */
export async function startNtfy() {
  const address = `127.0.0.1:${await freePort()}`;
  const url = `http://${address}`;
  const program = join(condaPrefix("ntfy", VERSION), "bin", "ntfy");
  const child = spawn(program, ["serve", "--config", "/dev/null", "--listen-http", address, ...FOR_POLLING], {
    env: {},
    stdio: "ignore",
  });
  await once(child, "spawn");
  const exited = once(child, "exit");
  while (!(await fetch(`${url}/v1/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null) throw new Error("ntfy exited.");
    await delay(50);
  }
  return {
    url,
    async messages(topic) {
      const lines = (await (await fetch(`${url}/${topic}/json?poll=1`)).text()).split("\n");
      return lines.filter(Boolean).map((line) => JSON.parse(line));
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}
