import { readFile } from "node:fs/promises";

/** `import text from "./file?raw"` gives the file's text, as it does under vitest. */
export const rawImports = {
  name: "raw-imports",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.(md|js|mjs)$/ }, async ({ path, suffix }) =>
      suffix === "?raw" ? { contents: await readFile(path), loader: "text" } : undefined,
    ),
};
