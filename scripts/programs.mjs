// Installs the named programs that the tests run, unless they are there.
import { installWithApt } from "./apt.mjs";
import { ensureBrowser } from "./browser.mjs";
import { ensureCodeServer } from "./code-server.mjs";
import { ensureNtfy } from "./ntfy.mjs";
import { findOnPath } from "./run.mjs";

const INSTALLERS = {
  browser: ensureBrowser,
  "code-server": ensureCodeServer,
  ntfy: ensureNtfy,
  tmux() {
    if (!findOnPath("tmux") && !installWithApt("tmux")) throw new Error("The tests drive agents in tmux. Install it.");
  },
};

for (const name of process.argv.slice(2)) await INSTALLERS[name]();
