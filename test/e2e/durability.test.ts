import { readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { until } from "../support/until";
import { statusOf, withEditor } from "../support/editor/with-editor";

const rig = withEditor();
const choice = (question, more) => ({ decision_id: "d", question, options: ["Yes", "No"], ...more });

const journal = (...names) => rig.editor.journal(...names);

/** In this editor, workspace state is in the browser's IndexedDB. */
function inWorkspaceState(text) {
  const search = async (wanted) => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name));
      const values = database.objectStoreNames.contains("ItemTable")
        ? await done(database.transaction("ItemTable").objectStore("ItemTable").getAll())
        : [];
      database.close();
      if (values.some((value) => value.includes("askUser.open") && value.includes(wanted))) return true;
    }
    return false;
  };
  return until(() => rig.window.page.evaluate(search, text), "workspace state to be written");
}

test("when the wait ends, the agent gets pending and the half-typed draft stays unsent", async () => {
  const { window, agent } = rig;
  await agent.ask(choice("Half typed?", { wait_seconds: 0 }));
  await window.formOf("Half typed?");
  await window.text.pressSequentially("yes but only");
  const abort = new AbortController();
  void agent.call("await_decision", { decision_id: "d" }, { signal: abort.signal });
  await window.form.locator(".waiting", { hasText: "Agent is waiting" }).waitFor();
  await expect.poll(() => window.statusBar.getAttribute("class")).toContain("warning-kind");
  abort.abort();

  const receipt = await agent.call("await_decision", { decision_id: "d", wait_seconds: 0.3 });
  expect(receipt.status).toBe("pending");
  expect(JSON.stringify(receipt)).not.toContain("yes but");
  await window.form.locator(".waiting", { hasText: "Not waiting" }).waitFor();
  expect(await window.text.inputValue()).toBe("yes but only");
});

test("form and draft return after a reload, and the same call gets the answer", async () => {
  const { window, agent } = rig;
  const call = agent.ask({ question: "Through a reload?", options: ["Yes", "No"] });
  await window.formOf("Through a reload?");
  await window.pick("No");
  await window.text.fill("typed before");
  await window.restartedBy(() => window.command("Developer: Reload Window"));
  await window.formOf("Through a reload?");
  expect(await window.text.inputValue()).toBe("typed before");
  await window.press("Submit");
  expect(await call).toMatchObject({ status: "answered", answer: "No", note: "typed before" });
  expect(await call).not.toHaveProperty("replayed");
});

test("a killed extension host leaves no dead tab, and loses neither an open nor an answered decision", async () => {
  const { window, agent } = rig;
  await agent.ask(choice("Answered just before?", { decision_id: "before", wait_seconds: 0 }));
  await window.formOf("Answered just before?");
  const call = agent.ask(choice("Through a crash?"));
  await window.form.getByText("1 of 2").waitFor();
  await window.answer("Answered just before?", "Yes");
  await window.form.locator(".notice", { hasText: "Saved for Test Agent" }).waitFor();
  await window.killHost();

  await window.form.locator(".notice", { hasText: "Saved for Test Agent" }).waitFor({ state: "detached" });
  await window.formOf("Through a crash?");
  expect(await window.tabs.count()).toBe(1);
  await window.answer("Through a crash?", "No");
  expect(await call).toMatchObject({ answer: "No" });
  expect(await agent.call("await_decision", { decision_id: "before" })).toMatchObject({ answer: "Yes" });
});

test("after the browser is killed its host is not ready, and the journal alone brings the decision back", async () => {
  const { editor, agent } = rig;
  const call = agent.ask(choice("Through a browser crash?"));
  await rig.window.formOf("Through a browser crash?");
  await rig.window.text.fill("from the journal");
  await rig.editor.draftSaved("from the journal");
  await editor.killBrowser();
  await expect
    .poll(() => agent.call("decision_status"), { timeout: 60_000, interval: 1_000 })
    .toMatchObject({ ready: false, route: "none", in_closed_windows: ["d"] });

  await editor.launchBrowser("a new profile, with no workspace state");
  const window = (rig.window = await editor.open());
  await window.answer("Through a browser crash?", "Yes");
  expect(await call).toMatchObject({ answer: "Yes", note: "from the journal" });
});

test("workspace state alone brings a decision back when the journal is wiped", async () => {
  const { window, agent, editor } = rig;
  await agent.ask(choice("Without a journal?", { wait_seconds: 0 }));
  await window.formOf("Without a journal?");
  await window.text.fill("from workspace state");
  await inWorkspaceState("from workspace state");
  rmSync(editor.storage, { recursive: true });
  await window.reload();
  await window.answer("Without a journal?", "Yes");
  expect(await agent.call("await_decision", { decision_id: "d" })).toMatchObject({
    answer: "Yes",
    note: "from workspace state",
  });
});

test("when saving fails the person is told and keeps the draft, and nobody hears 'answered'", async () => {
  const { window, agent } = rig;
  await agent.ask(choice("No room?", { wait_seconds: 0 }));
  await window.formOf("No room?");
  await window.text.fill("keep this");
  await rig.editor.draftSaved("keep this");
  renameSync(journal("live"), journal("live-aside"));
  writeFileSync(journal("live"), "a file where the folder must be");
  await window.answer("No room?", "Yes");
  expect(await window.form.getByRole("alert").textContent()).toMatch(
    /^Nothing was sent. The decision could not be saved/,
  );
  expect(await statusOf(agent, "d")).toBe("pending");
  expect((await agent.ask({ question: "Another?" })).error).toMatchObject({ code: "storage_failed", temporary: true });

  rmSync(journal("live"));
  renameSync(journal("live-aside"), journal("live"));
  await window.press("Submit");
  expect(await agent.call("await_decision", { decision_id: "d" })).toMatchObject({ answer: "Yes", note: "keep this" });
});

test("a damaged record is set aside with a warning, and the others load", async () => {
  const { window, agent } = rig;
  await agent.ask(choice("Still here?", { wait_seconds: 0 }));
  writeFileSync(journal("live", `${"0".repeat(24)}.json`), '{"format":1,"decision":{"key":"0000');
  await window.reload();
  await window.toast("A damaged record was set aside").waitFor();
  await window.formOf("Still here?");
  expect(readdirSync(journal("damaged"))).toHaveLength(1);
});

test("an answer for a killed agent shows as not collected", async () => {
  const { window, editor } = rig;
  const doomed = await editor.agent(window.folder);
  void doomed.ask(choice("Anyone there?"));
  await window.form.locator(".waiting", { hasText: "Agent is waiting" }).waitFor();
  process.kill(doomed.pid, "SIGKILL");
  await window.form.locator(".waiting", { hasText: "Not waiting" }).waitFor();
  await window.answer("Anyone there?", "Yes");
  expect(await window.form.locator(".outcome").textContent()).toContain("Answered, not collected");
  await expect.poll(() => window.statusBar.textContent()).toContain("1 not collected");
  await window.statusBar.click();
  expect(await window.row("Anyone there?").textContent()).toContain("answered, not collected");
  await window.row("Anyone there?").getByRole("button", { name: "Move to History" }).click();
  await window.statusBar.waitFor({ state: "hidden" });
});

test("a panel whose frame never loads is replaced, and its question is not put off", async () => {
  const { window, agent } = rig;
  // As when another window starts the editor's service worker in that very moment.
  await window.page.addInitScript(() => {
    if (!top.isNextFrameStuck || !location.pathname.endsWith("/pre/index.html")) return;
    top.isNextFrameStuck = false;
    navigator.serviceWorker.register = () => new Promise(() => {});
  });
  await window.command("View: Close All Editors");
  await window.page.locator("iframe.webview").waitFor({ state: "detached" });
  await window.page.evaluate(() => (top.isNextFrameStuck = true));
  const call = agent.ask(choice("Stuck at first?"));
  await window.formOf("Stuck at first?");
  expect(await window.page.evaluate(() => top.isNextFrameStuck)).toBe(false);
  expect([await window.tabs.count(), await statusOf(agent, "d")]).toEqual([1, "pending"]);
  await window.answer("Stuck at first?", "Yes");
  expect(await call).toMatchObject({ answer: "Yes" });
});

test("with automatic opening off, a burst of questions gives one notification that leads to the form", async () => {
  const { window, agent, editor } = rig;
  editor.configure({ "askUser.autoOpen": false });
  await window.reload();
  for (const id of ["a", "b", "c"]) await agent.ask(choice(`Burst ${id}?`, { decision_id: id, wait_seconds: 0 }));
  await window.toast("Test Agent in project asks: Burst a?").waitFor();
  await agent.ask(choice("Burst d?", { wait_seconds: 1.5 }));
  expect(await window.toast("asks:").count()).toBe(1);
  expect(await window.tabs.count()).toBe(0);
  await window.toast("asks:").getByRole("button", { name: "Answer" }).click();
  await window.formOf("Burst a?");
});
