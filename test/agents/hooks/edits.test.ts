// The diff on a card, held against what the real Claude Code then leaves on the disk.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { marksOf } from "../../../src/decisions/approvals/approval";
import { fileAndCall } from "../../support/edits";
import { use } from "../../support/model";
import { runCli } from "../../support/real-agents";
import { openClaude } from "../../support/terminal";
import { until } from "../../support/until";
import { picks } from "../../support/window";
import { withCodex } from "../../support/with-codex";

const SEED = Number(process.env.EDITS_SEED ?? 21);
const GENERATED = Number(process.env.EDITS ?? 40);

const edit = (before, old_string, new_string, replace_all) => ({
  tool: "Edit",
  before,
  input: { old_string, new_string, replace_all },
});
const KNOWN = [
  edit("cd build # old\nrm -f *.o\n", " # old", ""),
  edit("a\r\nk\r\nv\r\nb\nk\nv\n", "k\nv", "x", true),
  edit("x k\ny k z\nk\n", "k", "", true),
  edit("a\r\nb\r\n", "a", "x\ny"),
  edit(undefined, "", "new\n"),
  { tool: "Write", input: { content: "let a = 1;\r-run();\n" } },
];

const rig = withCodex();
const withoutCr = (text) => text.replace(/\r+\n/g, "\n");

test(
  "each diff is the edit that lands, or its card says that the result is unknown",
  async () => {
    const outside = rig.scratch.folder("outside");
    symlinkSync(outside, join(rig.project, "linked"));
    const cases = [...KNOWN, ...fc.sample(fileAndCall, { seed: SEED, numRuns: GENERATED })].map((each, at) => {
      const isLinked = at % 5 === 4;
      const path = isLinked ? `linked/${at}.txt` : `${at}.txt`;
      return {
        ...each,
        path,
        file_path: join(rig.project, path),
        target: isLinked ? join(outside, `${at}.txt`) : undefined,
      };
    });
    const calls = cases.flatMap(({ tool, before, input, file_path }) => {
      if (before !== undefined) writeFileSync(file_path, before);
      return [...(before === undefined ? [] : [use("Read", { file_path })]), use(tool, { file_path, ...input })];
    });

    await runCli(rig.userHome, ["setup", "claude", "--permissions", "--yes"]);
    const { inbox } = await rig.window();
    const cards = new Map();
    inbox.onChange(() => {
      for (const { key, form } of inbox.open().filter((each) => inbox.isWaitedFor(each.key) && !cards.has(each.key))) {
        cards.set(key, form.approval);
        void inbox.submit(key, picks(0));
      }
    });
    const terminal = await openClaude(rig.userHome, rig.model, rig.project, ["--permission-mode", "default"]);
    rig.afterTest(terminal.close);
    rig.model.script(...calls);
    await terminal.say("edit them", () => rig.model.requests.length > 0);
    await until(() => rig.model.requests.length > calls.length, "every edit", cases.length * 4_000);

    const compared = cases.filter(({ before = "", path, file_path, target }) => {
      const approval = [...cards.values()].find(({ action }) => action.files?.[0].path === path);
      const landed = existsSync(file_path) ? readFileSync(file_path, "utf8") : "";
      // Claude Code refuses some calls before it asks, such as one that changes nothing.
      if (!approval) return (expect(landed, path).toBe(before), false);
      const [file] = approval.action.files;
      expect([file.target, marksOf(approval).includes("outsideProject")], path).toEqual([target, target !== undefined]);
      if (file.diff === undefined) return (expect(marksOf(approval), path).toContain("unknownEffect"), false);
      const isMixed = file.note?.includes("mixes CRLF and LF");
      const shown = applyPatch(isMixed ? before.replaceAll("\r\n", "\n") : before, `${file.diff}\n`, {
        autoConvertLineEndings: false,
      });
      expect(isMixed ? withoutCr(shown) : shown, JSON.stringify(before)).toBe(isMixed ? withoutCr(landed) : landed);
      return true;
    });
    expect(compared.slice(0, KNOWN.length)).toEqual(cases.slice(0, KNOWN.length));
    expect(compared.length).toBeGreaterThan(cases.length * 0.8);
  },
  (KNOWN.length + GENERATED) * 5_000,
);
