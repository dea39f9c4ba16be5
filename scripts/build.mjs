import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build, transform } from "esbuild";
import { root } from "./paths.mjs";
import { toolkitTokens } from "./toolkit-tokens.mjs";

const dist = join(root, "dist");
const forDebugging = process.argv.includes("--debug");
const common = { absWorkingDir: root, bundle: true, minify: !forDebugging, metafile: true, legalComments: "none" };

await rm(dist, { recursive: true, force: true });
await mkdir(dist);

// esbuild splits only ES modules, and not every editor loads those. So the chunks are split first and converted after.
// That leaves one copy of each library, loaded on first use.
const node = await build({
  ...common,
  entryPoints: { extension: "src/extension.ts", cli: "src/cli/main.ts" },
  outdir: dist,
  write: false,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  external: ["vscode"],
  alias: { entities: "./src/page/context/unused-parts.ts", "linkify-it": "./src/page/context/unused-parts.ts" },
  loader: { ".md": "text" },
  sourcemap: forDebugging && "inline",
});
// The test of what activation loads reads this.
await mkdir(join(root, ".scratch"), { recursive: true });
await writeFile(join(root, ".scratch", "build.json"), JSON.stringify(node.metafile));
const chunks = new Map();
for (const { path, text } of node.outputFiles) {
  const banner = basename(path) === "cli.js" ? "#!/usr/bin/env node" : "";
  const toCommonJs = { format: "cjs", platform: "node", supported: { "dynamic-import": false } };
  const { code } = forDebugging
    ? await transform(text, { ...toCommonJs, sourcemap: "inline", banner })
    : await transform(withoutInterop((await transform(text, toCommonJs)).code), {
        ...toCommonJs,
        minify: true,
        treeShaking: true,
        banner,
      });
  chunks.set(basename(path), code);
}
if (!forDebugging) chunks.set("extension.js", withChunksInlined("extension.js"));
for (const [name, code] of chunks) await writeFile(join(dist, name), code, { mode: name === "cli.js" ? 0o755 : 0o644 });

const webview = await build({
  ...common,
  entryPoints: { webview: "webview/main.tsx", phone: "webview/phone/main.ts" },
  outdir: dist,
  target: ["chrome120", "safari17"],
  plugins: [toolkitTokens],
});

await writeFile(join(dist, "third-party-notices.txt"), await noticesFor([node, webview]));

/** Our chunks need no adapting to each other, and a copy of the adapters in each would be a tenth of the package. */
function withoutInterop(code) {
  return code
    .replace(/^module\.exports = __toCommonJS\((\w+)\);$/m, "module.exports = $1;")
    .replace(/__toESM\((require\("\.\/[\w.-]+"\))(?:, 1)?\)/g, "$1");
}

async function noticesFor(builds) {
  const outputs = builds.flatMap(({ metafile }) => Object.values(metafile.outputs));
  const inputs = outputs.flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []));
  const notices = [...folders]
    .toSorted((a, b) => a.localeCompare(b))
    .map(async (folder) => {
      const read = (name) => readFile(join(root, folder, name), "utf8");
      const { name, version, license } = JSON.parse(await read("package.json"));
      const file = (await readdir(join(root, folder))).find((each) => /^licen[cs]e/i.test(each));
      return `${name} ${version} (${license})\n\n${file ? await read(file) : ""}`;
    });
  return (await Promise.all(notices)).join(`\n${"-".repeat(40)}\n`);
}

/**
 * Finding and reading twenty small files would be most of the time that activation takes. So the entry carries the
 * chunks that it needs at once, and puts them in the module cache, where the chunks that load later find them.
 * `npm run bench -- activation` gives 15 ms of CPU time with this, and 31 ms without.
 */
function withChunksInlined(entry) {
  const inOrder = new Set();
  const visit = (name) => {
    const { imports } = node.metafile.outputs[`dist/${name}`];
    for (const { path, kind, external } of imports) if (kind === "import-statement" && !external) visit(basename(path));
    inOrder.add(name);
  };
  visit(entry);
  inOrder.delete(entry);
  // Each module copies the own properties of what it imports, so the editor's large API is handed over by inheritance.
  return `const path = require("node:path");
const loaded = { vscode: Object.create(require("vscode")) };
const cached = (id) => (loaded[id] ??= require(id));
const inline = (name, define) => {
  const module = (require.cache[path.join(__dirname, name)] = { exports: {}, loaded: true });
  define(module, cached);
  loaded["./" + name] = module.exports;
};
${Array.from(inOrder, (name) => `inline("${name}", (function (module, require) {${chunks.get(name)}}));`).join("\n")}
(function (require) {${chunks.get(entry)}})(cached);
`;
}
