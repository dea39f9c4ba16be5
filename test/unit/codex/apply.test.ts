import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { applyPatch } from "../../../src/agents/codex/jobs/worktree";
import { createRepository } from "../../support/repository";
import { createScratch } from "../../support/scratch";

test("a patch that fails half-way through its writes leaves every file as it was", async () => {
  const scratch = createScratch();
  onTestFinished(() => scratch.remove());
  const folder = scratch.folder("project");
  const git = createRepository(folder, { "a.txt": "old\n", "gone.txt": "kept\n", "z.txt": "old\n" });
  for (const name of ["a.txt", "new.txt", "z.txt"]) writeFileSync(join(folder, name), "new\n");
  rmSync(join(folder, "gone.txt"));
  git("add", "--all");
  const patchFile = join(scratch.folder("job"), "change.patch");
  writeFileSync(patchFile, git("diff", "--cached", "--no-renames"));
  git("reset", "--hard");

  // Git runs this filter only when it writes the last file, after its check has passed.
  writeFileSync(join(folder, ".git", "info", "attributes"), "z.txt filter=broken\n");
  for (const [name, value] of Object.entries({ required: "true", clean: "cat", smudge: "false" }))
    git("config", `filter.broken.${name}`, value);

  const files = ["a.txt", "gone.txt", "new.txt", "z.txt"];
  expect(await applyPatch(folder, patchFile, files, scratch.folder("backups"))).toContain(
    "smudge filter broken failed",
  );
  expect(git("status", "--porcelain")).toBe("");
  expect(readFileSync(join(folder, "a.txt"), "utf8")).toBe("old\n");
});
