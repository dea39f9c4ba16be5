import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { runCli } from "../../support/real-agents";

/** Reads and writes in a rig's scratch HOME, and runs `ask-user` for that user. */
export function userFiles(rig) {
  return {
    run: (args, env, cwd = rig.userHome) => runCli(rig.userHome, args, { env, cwd }),
    read: (...names) => readFileSync(resolve(rig.userHome, ...names), "utf8"),
    write: (name, content, options) => {
      const path = resolve(rig.userHome, name);
      mkdirSync(dirname(path), { recursive: true });
      const isText = typeof content === "string" || Buffer.isBuffer(content);
      writeFileSync(path, isText ? content : JSON.stringify(content), options);
      return path;
    },
  };
}
