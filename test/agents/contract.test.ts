// Holds what release 1 published against what is here now. Things may be added, but none removed or changed.
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { manifest, root } from "../../scripts/paths.mjs";
import { JOB_VERSION, jobRecord } from "../../src/codex/jobs/job";
import { EXIT } from "../../src/cli/usage";
import { receiptSchema } from "../../src/decisions/receipt-schema";
import { REFUSAL_CODES } from "../../src/decisions/refusal";
import { parseRequest } from "../../src/decisions/requests/request";
import { runCli, runProgram } from "../support/real-agents";
import { release1, release1Bridge } from "../support/release-1";
import { arrival, picks } from "../support/window";
import { withWindows } from "../support/with-windows";

const rig = withWindows();
const released = (path) => import(/* @vite-ignore */ join(release1(), path));
const choice = { decision_id: "d", question: "Go?", options: ["Yes", "No"] };

/** Without the words, which may be improved. A field named "description" is an object, and stays. */
const withoutProse = (value) =>
  JSON.parse(
    JSON.stringify(value, (name, field) =>
      /description$/i.test(name) && typeof field === "string" ? undefined : field,
    ),
  );

test("every released tool keeps its fields, their types and its hints, and requires nothing new", async () => {
  const toolsOf = async (bridge) => (await (await rig.agent({ bridge, flags: ["--codex"] })).client.listTools()).tools;
  const [before, now] = [await toolsOf(release1Bridge()), await toolsOf(undefined)];
  expect(before).toHaveLength(9);
  const required = (tool) => JSON.stringify(tool).match(/"required":\[[^\]]*\]/g);
  for (const tool of withoutProse(before)) {
    const current = now.find(({ name }) => name === tool.name);
    expect(current).toMatchObject(tool);
    expect(required(current)).toEqual(required(tool));
  }
});

test("every released status, receipt field, error code and exit code is still there", async () => {
  expect(receiptSchema.shape.status.options).toEqual(
    expect.arrayContaining(["pending", "dismissed", "answered", "declined", "superseded", "cancelled"]),
  );
  const fields =
    "ok decision_id scope_digest status answer answers custom note images superseded_by reason hint replayed via";
  expect(Object.keys(receiptSchema.shape)).toEqual(expect.arrayContaining(fields.split(" ")));
  expect(REFUSAL_CODES).toMatchObject((await released("src/decisions/refusal.ts")).REFUSAL_CODES);
  expect(EXIT).toMatchObject((await released("src/cli/usage.ts")).EXIT);
  for (const status of (await released("src/codex/jobs/job.ts")).jobRecord.shape.job.shape.status.options) {
    const job = {
      id: "job-1",
      tool: "codex_consult",
      owner: "",
      agent: "",
      argumentsHash: "",
      root: "",
      createdAt: 0,
      status,
    };
    expect(jobRecord.parse({ format: JOB_VERSION, job }).job.status).toBe(status);
  }
});

test.each([
  ["mcp --wait 1 --workspace . --codex", 0],
  ["ask Go? --option A --multi --no-custom --context c --id i --caller c --wait 0 --workspace . --json", 1],
  ["ask Go? --confirm go", 1],
  ["setup claude --yes --skill --codex --no-background --hook", 0],
  ["setup codex -y --skill --codex", 0],
  ["setup cursor --yes --remove", 0],
  ["setup vscode --editor true", 0],
  ["doctor", 1],
  ["hook claude", 0],
  ["--version", 0],
  ["--help", 0],
  ["ask --unknown", 2],
])("with no editor, `ask-user %s` still exits with %i", async (line, code) => {
  expect(await runCli(rig.userHome, line.split(" "))).toMatchObject({ code });
});

test("every released command, key and setting is still there, as it was", () => {
  const before = JSON.parse(readFileSync(join(release1(), "package.json"), "utf8"));
  const { commands, keybindings, configuration, mcpServerDefinitionProviders } = before.contributes;
  const { name, publisher, bin, main } = before;
  expect(manifest).toMatchObject({ name, publisher, bin, main, contributes: { mcpServerDefinitionProviders } });
  expect(manifest.contributes.commands).toEqual(
    expect.arrayContaining(commands.map((each) => expect.objectContaining(each))),
  );
  expect(manifest.contributes.keybindings).toEqual(expect.arrayContaining(keybindings));
  for (const [id, setting] of Object.entries(withoutProse(configuration.properties))) {
    expect(withoutProse(manifest.contributes.configuration.properties[id])).toEqual(setting);
  }
});

test("a program typed against the released api.ts compiles against this one", () => {
  const names = readFileSync(join(release1(), "src", "api.ts"), "utf8").matchAll(/^export (?:interface|type) (\w+)/gm);
  const checks = Array.from(
    names,
    ([, name]) => `
      export const takes${name} = (value: Old.${name}): New.${name} => value;
      export const gives${name} = (value: New.${name}): Old.${name} => value;
      export const has${name} = (key: keyof Old.${name}): keyof New.${name} => key;`,
  );
  const file = join(rig.project, "check.ts");
  const imports = [
    ["Old", release1()],
    ["New", root],
  ].map(([as, from]) => `import type * as ${as} from "${join(from, "src", "api")}";`);
  writeFileSync(file, [...imports, ...checks].join("\n"));
  const flags = ["--noEmit", "--strict", "--module", "preserve", file];
  const { stdout, status } = spawnSync(join(root, "node_modules", ".bin", "tsc"), flags, {
    cwd: rig.project,
    encoding: "utf8",
  });
  expect({ stdout, status, checked: checks.length }).toEqual({ stdout: "", status: 0, checked: 12 });
});

test.each([
  [{ question: "Go?" }, "cbeb25d0b7c36a51c576cdd64e69b786764b2a3d2e81ac57f03f24424344b6a9"],
  [
    {
      question: "Go?",
      options: ["Yes", { label: "No", value: "n", description: "d", group: "g", recommended: true }],
      context: "# Plan é",
      workflow: "w",
    },
    "85f3d93fbcfc6f47eb0c55fc5843c38affbb53c6a068bc68ad8a250fdf686bcc",
  ],
  [
    {
      questions: [
        { id: "a", header: "H", question: "One?", options: ["x", "y"], multi_select: true, allow_custom: false },
        { question: "Two?" },
      ],
    },
    "820b85e9871ac740efce1ff37fd32c94d259d7ccf58c4fc725341127aa244f46",
  ],
  [{ question: "Drop?", confirm_text: "drop" }, "883a411a5a0d3d17a009fc4533ef134160a6cb2152057d353af4e080e4cccafa"],
])("the content hash of %j is release 1's", (request, hash) => {
  expect(parseRequest(request).contentHash).toBe(hash);
});

test("a window's entry keeps the format that running bridges read", async () => {
  const { id } = await rig.window();
  const [text, number] = [expect.any(String), expect.any(Number)];
  expect(JSON.parse(readFileSync(join(rig.home, "windows", `${id}.json`), "utf8"))).toMatchObject({
    format: 1,
    id,
    workspace: text,
    name: "project",
    folders: [rig.project],
    pid: process.pid,
    socket: text,
    claimedAt: number,
    focusedAt: number,
    open: 0,
  });
});

test("release 1's bridge and command line work with this window, also through a reload", async () => {
  const first = await rig.window();
  const agent = await rig.agent({
    bridge: release1Bridge(),
    name: "claude-code",
    env: { CLAUDE_CODE_SESSION_ID: "s" },
  });
  const call = agent.ask(choice);
  const { key, caller } = await arrival(first.inbox);
  expect(caller).toMatchObject({ id: "claude-code:s", conversation: "s" });
  await first.stop();
  const { inbox } = await rig.window();
  await inbox.submit(key, picks(1));
  expect(await call).toMatchObject({ status: "answered", answer: "No" });

  const [node, cli] = release1Bridge();
  const script = runProgram(node, [cli, "ask", "Go?", "--option", "Yes"], {
    cwd: rig.project,
    env: { ASK_USER_HOME: rig.home },
  });
  await inbox.submit((await arrival(inbox)).key, picks(0));
  expect(await script).toMatchObject({ code: 0, stdout: "Yes\n" });
});

test("this bridge works with release 1's window, and this window opens the store that that one wrote", async () => {
  const old = await (await released("test/support/window.mjs")).openWindow({ home: rig.home, folders: [rig.project] });
  const agent = await rig.agent();
  for (const id of ["open", "answered", "discarded"]) await agent.ask({ ...choice, decision_id: id, wait_seconds: 0 });
  const [open, answered, discarded] = old.inbox.all();
  await old.inbox.saveDraft(open.key, (draft) => ({ ...draft, entries: [{ picked: [0], text: "half" }] }));
  await old.inbox.submit(answered.key, picks(1));
  await old.inbox.discard(discarded.key);

  const neighbour = await rig.window({ folders: [rig.scratch.folder("other")], reloadMs: 0.1 });
  await expect
    .poll(() => neighbour.window.neighbourhood?.unreachable)
    .toMatchObject([{ entry: { name: "project", open: 1 }, obstacle: "another version" }]);
  expect(readdirSync(old.path)).not.toContain("label.json");
  old.assertOwner();
  await old.stop();

  const { inbox } = await rig.window();
  expect(inbox.draftOf(open)).toEqual({ entries: [{ picked: [0], text: "half" }], comments: [], images: [] });
  expect(inbox.get(discarded.key)).toMatchObject({ status: "cancelled", isDiscarded: true });
  expect(await agent.call("await_decision", { decision_id: "answered" })).toMatchObject({ answer: "No" });
});
