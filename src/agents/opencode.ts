import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { AgentSetup, Surroundings } from "../setup/agent-setup";
import type { Agent } from "./agent";

export const opencode: Agent = { name: "opencode", label: "OpenCode", client: "opencode", setup };

/** OpenCode merges these, and a later one wins. */
const FILES = ["opencode.json", "opencode.jsonc"];

async function setup(surroundings: Surroundings): Promise<AgentSetup> {
  const kit = await import("../setup/kit");
  const name = kit.HYPHENATED_SERVER_NAME;
  const folder = resolve(surroundings.env.XDG_CONFIG_HOME || join(surroundings.userHome, ".config"), "opencode");
  const at = ["mcp", name];
  const configsIn = (place: string) =>
    FILES.map((file) => join(place, file))
      .filter((path) => existsSync(path))
      .map((path) => kit.jsonConfig(path));

  const own = configsIn(folder);
  const entries = await Promise.all(own.map(async (each) => kit.valueAt(await each.read().catch(() => ({})), at)));
  const config =
    own.findLast((_, index) => entries[index] !== undefined) ?? own[0] ?? kit.jsonConfig(join(folder, "opencode.json"));

  /** Under `key` stand patterns of tools, and the last that matches counts. */
  const refusedUnder = (key: string, refusal: unknown) => (content: unknown) => {
    const rules = kit.valueAt(content, [key]);
    const patterns = Object.entries(typeof rules === "string" ? { "*": rules } : (rules ?? {}));
    const rule = kit.NEEDED_TOOLS.map((tool) =>
      patterns.findLast(([pattern]) => kit.matches(pattern, `${name}_${tool}`)),
    ).find((last) => last?.[1] === refusal);
    return rule && `"${rule[0]}" under ${key} is ${JSON.stringify(refusal)}. Allow "${name}_*" after it.`;
  };

  return kit.serverSetup(surroundings, {
    folder,
    config,
    at,
    // Its time limit starts again with each report of progress, which the bridge sends while it waits.
    entry: ({ command, args }) => ({ type: "local", command: [command, ...args] }),
    remoteFields: ["url", "headers", "oauth"],
    next: "Start a new OpenCode session.",
    selfChecks: [{ run: ["opencode", "debug", "config"] }],
    obstacles: async (workFolder) => [
      ...(await kit.obstaclesIn(kit.projectFolders(workFolder).flatMap(configsIn), [
        kit.mustNotBe([...at, "enabled"], false),
      ])),
      ...(await kit.obstaclesIn([folder, ...kit.projectFolders(workFolder)].flatMap(configsIn), [
        refusedUnder("tools", false),
        refusedUnder("permission", "deny"),
      ])),
    ],
  });
}
