import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach } from "vitest";
import { CodexService } from "../../src/codex/jobs/service";
import { isRunning } from "../../src/base/processes";
import { titleOf } from "../../src/decisions/form";
import { startModel } from "./model";
import { prepareCodex } from "./real-agents";
import { until } from "./until";
import { arrival } from "./window";
import { withWindows } from "./with-windows";

export const titled = (text) => (decision) => titleOf(decision.form).includes(text);

/** Adds the scripted model, and the real Codex pointed at it. */
export function withCodex() {
  const rig = withWindows();
  rig.configure = (options) => (rig.codex = prepareCodex(rig.userHome, rig.model, options));
  beforeEach(async () => {
    rig.model = await startModel();
    rig.afterTest(rig.model.stop);
    rig.configure();
  });
  rig.inProject = (name) => join(rig.project, name);
  rig.filesWith = (text, folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((each) => each.isFile() && readFileSync(join(each.parentPath, each.name)).includes(text))
      .map(({ name }) => name);
  rig.delegator = (options) => rig.agent({ flags: ["--codex", "--wait", "80"], ...options });

  /** A window that serves the Codex tools. Its `unsaved.files` are the files with unsaved edits. */
  rig.openWindow = async ({ deadlineSeconds } = {}) => {
    const [unsaved, warnings] = [{ files: [] }, []];
    let service;
    const window = await rig.window({
      serveCodexCall: async (call) => (await service).serve(call),
      onLease: ({ client: { asker, project, runs }, ...lease }) => {
        service = CodexService.open({
          ...lease,
          asker,
          runs,
          deadlineSeconds,
          path: project.path,
          userHome: rig.userHome,
          editors: { unsaved: () => unsaved.files },
          warn: (text) => warnings.push(text),
          access: async () => ({ codex: { path: rig.codex }, folders: [rig.project] }),
        });
      },
    });
    await until(() => service, "the lease on the jobs");
    Object.assign(window, { unsaved, warnings });
    window.formOf = (title) => arrival(window.inbox, titled(title));
    window.answer = async (title, preset, text = "") =>
      window.inbox.submit((await window.formOf(title)).key, [{ picked: [preset], text }]);
    return window;
  };
  return rig;
}

/** The Codex processes started from this HOME that are still there. */
export function runningCodexes(userHome) {
  const file = join(userHome, "codex.pids");
  return existsSync(file) ? readFileSync(file, "utf8").trim().split("\n").map(Number).filter(isRunning) : [];
}
