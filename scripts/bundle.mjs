import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { root } from "./paths.mjs";
import { rawImports } from "./raw-imports.mjs";

/** Makes a TypeScript file of the project into one that Node 20 can run, and returns its path. */
export async function bundled(file, plugins = []) {
  const outdir = join(root, ".scratch", "bundles", file.replace(/\W+/g, "-"));
  await rm(outdir, { recursive: true, force: true });
  // The scripts find the project's root from where they lie, so they stay there.
  const scriptsInPlace = {
    name: "scripts-in-place",
    setup: (bundler) =>
      bundler.onResolve({ filter: /scripts\/[\w-]+\.mjs$/ }, ({ path, resolveDir }) => ({
        path: resolve(resolveDir, path),
        external: true,
      })),
  };
  await build({
    entryPoints: { main: join(root, file) },
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [scriptsInPlace, rawImports, ...plugins],
  });
  return join(outdir, "main.mjs");
}
