// Runs inside the extension host. host.test.mjs starts it.
const assert = require("node:assert/strict");
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const vscode = require("vscode");

const ID = "ask-user.ask-user";

function casesFor({ api, model, steps, until, folder, extension }) {
  const { askInCodex, escalated } = steps;
  const formTabs = () =>
    vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs).filter(({ label }) => label === "Ask User");
  const next = async (stream) => (await stream[Symbol.asyncIterator]().next()).value;
  return {
    "every command in the manifest is registered, and no other": async () => {
      const registered = (await vscode.commands.getCommands()).filter((id) => id.startsWith("askUser."));
      const declared = extension.packageJSON.contributes.commands.map(({ command }) => command);
      assert.deepEqual(new Set(registered), new Set(declared));
    },

    "activation loads neither the SDK, Markdown nor Codex": () => {
      const loaded = Object.keys(require.cache).filter((path) =>
        path.startsWith(join(extension.extensionPath, "dist")),
      );
      assert.ok(loaded.some((path) => path.endsWith("extension.js")));
      assert.deepEqual(
        loaded.filter((path) => /dist.(provider|markdown|codex|plan-command|records)/.test(path)),
        [],
      );
    },

    "ask opens the panel, rejoins by caller, cancels on abort and refuses bad arguments": async () => {
      const request = { decision_id: "d", question: "From an extension?" };
      assert.equal((await api.ask({ ...request, wait_seconds: 0 }, { caller: "Suite" })).status, "pending");
      await until(() => formTabs().length === 1, "the panel");
      await assert.rejects(api.ask({ ...request, question: "Other?" }, { caller: "Suite" }), {
        code: "decision_conflict",
      });
      await assert.rejects(api.ask({ question: " " }), { code: "invalid_arguments" });
      assert.equal((await api.ask(request, { caller: "Suite", signal: AbortSignal.timeout(200) })).status, "cancelled");
    },

    "a callback answers a Codex run, and the input timeout does not limit it": async () => {
      model.script(askInCodex("Which?", ["A", "B"]));
      const questions = async (request) => ({ [request.questions[0].id]: request.questions[0].options[1].value });
      const run = await api.runCodex({ prompt: "go", questions, inputTimeoutSeconds: 0 });
      assert.equal((await run.result).text, "Done.");
      assert.match(model.heard(), /"answers":\["B"\]/);
    },

    "questions and approvals have their own streams, and only a run's own handle answers them": async () => {
      model.script(askInCodex("Which?", ["A", "B"]), escalated("touch streamed"));
      const options = { prompt: "go", questions: "stream", approvals: "stream", inputTimeoutSeconds: null };
      const run = await api.runCodex(options);
      const question = await next(run.questions);
      const other = await api.runCodex(options);
      other.cancel();
      assert.throws(() => other.respond(question.id, { choice: "A" }), /no open request/);
      await assert.rejects(other.result, { code: "interrupted" });
      run.respond(question.id, { choice: "my own" });

      for await (const approval of run.approvals) {
        assert.equal(approval.kind, "approval");
        assert.throws(() => run.respond(approval.id, { decision: "yes" }), /not valid/);
        run.respond(approval.id, { decision: "accept" });
      }
      const { continuation } = await run.result;
      assert.ok(existsSync(join(folder, "streamed")));
      await (
        await api.runCodex({ prompt: "more", continuation })
      ).result;
      assert.match(model.heard(), /my own.*more/);
    },
  };
}

exports.run = async () => {
  const steps = await import("../support/model.mjs");
  const { prepareCodex } = await import("../support/real-agents.mjs");
  const { until } = await import("../support/until.mjs");
  const model = await steps.startModel();
  prepareCodex(process.env.HOME, model);
  const extension = vscode.extensions.getExtension(ID);
  const folder = vscode.workspace.workspaceFolders[0].uri.fsPath;
  const cases = casesFor({ api: await extension.activate(), model, steps, until, folder, extension });
  for (const [name, check] of Object.entries(cases)) {
    try {
      await check();
    } catch (error) {
      throw new Error(`${name}: ${error.stack}`, { cause: error });
    }
  }
  console.log(`${Object.keys(cases).length} cases passed in the extension host`);
};
