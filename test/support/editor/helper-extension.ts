import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createVSIX } from "@vscode/vsce";

/** Packs a one-file extension with one command, titled as it is named, and returns the path of its .vsix. */
export async function packHelper(folder, name, source, alsoContributes = {}) {
  const contributes = { commands: [{ command: name, title: name }], ...alsoContributes };
  const manifest = {
    name,
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.101.0" },
    main: "main.js",
    files: ["main.js"],
  };
  writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({
      ...manifest,
      contributes,
      activationEvents: ["*"],
      capabilities: { untrustedWorkspaces: { supported: true } },
    }),
  );
  writeFileSync(join(folder, "main.js"), source);
  const packagePath = join(folder, `${name}.vsix`);
  await createVSIX({
    cwd: folder,
    packagePath,
    dependencies: false,
    allowMissingRepository: true,
    skipLicense: true,
    allowStarActivation: true,
  });
  return packagePath;
}
