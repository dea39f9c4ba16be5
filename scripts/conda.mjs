import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cache } from "./paths.mjs";
import { findOnPath, run } from "./run.mjs";

export const condaPrefix = (name, version) => join(cache, `${name}-${version}`);

export async function ensureFromConda(name, version) {
  const prefix = condaPrefix(name, version);
  const installed = join(prefix, ".complete");
  if (existsSync(installed)) return;
  const conda = findOnPath("micromamba", "mamba", "conda");
  if (!conda) throw new Error(`${name} comes from conda-forge. Install micromamba (it needs no root), mamba or conda.`);
  await rm(prefix, { recursive: true, force: true });
  console.log(`Installing ${name} ${version} into ${prefix}`);
  run(conda, ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", `${name}=${version}`]);
  await writeFile(installed, "");
}
