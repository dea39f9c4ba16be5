import { realpathSync } from "node:fs";
import { join } from "node:path";
import which from "which";

export interface Editor {
  label: string;
  /** The path of its command-line program. */
  command: string;
}

/** `application` is its name on a Mac, and `folder` that of its folder on Windows. */
const EDITORS = [
  { label: "VS Code", program: "code", application: "Visual Studio Code", folder: "Microsoft VS Code" },
  {
    label: "VS Code Insiders",
    program: "code-insiders",
    application: "Visual Studio Code - Insiders",
    folder: "Microsoft VS Code Insiders",
  },
  { label: "Cursor", program: "cursor", application: "Cursor", folder: "cursor/resources/app" },
  { label: "VSCodium", program: "codium", application: "VSCodium", folder: "VSCodium" },
  { label: "code-server", program: "code-server" },
];

/** The editors on the PATH and in their usual places. On a Mac, an editor is not on the PATH unless its user put it there. */
export function findEditors(env: NodeJS.ProcessEnv, userHome: string): Editor[] {
  const find = (command: string) => which.sync(command, { path: env.PATH, nothrow: true }) ?? [];
  const applications = ["/Applications", join(userHome, "Applications")];
  const programs = [env.LOCALAPPDATA && join(env.LOCALAPPDATA, "Programs"), env.ProgramFiles];
  return EDITORS.flatMap(({ label, program, application, folder }) => {
    const bundles = application ? applications.map((each) => join(each, `${application}.app`)) : [];
    const bins = [
      ...bundles.map((bundle) => join(bundle, "Contents/Resources/app/bin")),
      ...programs.flatMap((each) => (each && folder ? join(each, folder, "bin") : [])),
    ];
    const [command] = [program, ...bins.map((bin) => join(bin, program))]
      .flatMap(find)
      // Cursor offers to install a `code` command of its own.
      .filter((path) => program === "cursor" || !/[\\/]cursor(\.app|[\\/]resources)[\\/]/i.test(realpathSync(path)));
    return command ? { label, command } : [];
  });
}
