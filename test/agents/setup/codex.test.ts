import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { use } from "../../support/model";
import { runCli, runProgram } from "../../support/real-agents";
import { arrival, picks } from "../../support/window";
import { withCodex } from "../../support/with-codex";

const rig = withCodex();

test("with the manual's setting for a busy machine, Codex has the tool although the bridge starts slowly", async () => {
  await runCli(rig.userHome, ["setup", "codex", "--yes"]);
  const { inbox } = await rig.window();
  const launcher = join(rig.home, "bin", "ask-user");
  writeFileSync(launcher, readFileSync(launcher, "utf8").replace("\n", "\nsleep 3\n"));

  rig.model.script(use("ask_user", { question: "Go?", options: ["Yes", "No"] }, "ask_user"));
  void arrival(inbox).then(({ key }) => inbox.submit(key, picks(1)));
  await runProgram(rig.codex, ["exec", "--skip-git-repo-check", "go"], { cwd: rig.project });
  expect(rig.model.heard()).toContain('"answer":"No"');
});
