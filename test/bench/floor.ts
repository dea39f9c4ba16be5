import { connect } from "node:net";
import { join } from "node:path";
import { packHelper } from "../support/editor/helper-extension";

/**
 * The floor: a bare webview extension that shows each line sent to its socket, and reports one click.
 * `floor.html` is added to its page. A line that counts decisions goes to the status bar and a badge instead.
 */
const FLOOR = `
const fs = require("node:fs");
const vscode = require("vscode");
const html = '<main><p class="text"></p><button>Submit</button></main><script>const api = acquireVsCodeApi();' +
  'onmessage = ({ data }) => (document.querySelector("p").textContent = data);' +
  'document.querySelector("button").onclick = () => api.postMessage("click"); api.postMessage("ready");</script>';
exports.activate = () => {
  let panel;
  const item = vscode.window.createStatusBarItem("count", vscode.StatusBarAlignment.Left);
  const view = vscode.window.createTreeView("floor", { treeDataProvider: { getChildren: () => [] } });
  const count = (text) => {
    view.badge = { value: parseInt(text), tooltip: text };
    Object.assign(item, { text: "$(question) " + text, tooltip: text }).show();
  };
  require("node:net").createServer((socket) => socket.on("data", (data) => {
    const line = String(data);
    if (line === "close") return void (panel?.dispose(), (panel = undefined));
    if (/^[0-9]+ decisions$/.test(line)) return count(line);
    if (line === "ping") return void vscode.commands.executeCommand("setContext", "floor", true).then(() => socket.write(line));
    if (panel) return void panel.webview.postMessage(line);
    panel = vscode.window.createWebviewPanel("floor", "Floor", { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true }, { enableScripts: true });
    const extra = process.env.HOME + "/floor.html";
    panel.webview.html = (fs.existsSync(extra) ? fs.readFileSync(extra, "utf8") : "") + html;
    panel.webview.onDidReceiveMessage((message) => (message === "ready" ? panel.webview.postMessage(line) : socket.write(message)));
  })).listen(process.env.HOME + "/floor-" + process.pid);
};`;

export const connectToFloor = (window) => connect(join(window.editor.userHome, `floor-${window.pid}`));

/**
 * Times Ask User's loading and its call to `activate`. The editor's own figure for loading also counts every
 * extension that starts in the same moment.
 */
const STOPWATCH = `
const Module = require("node:module");
const { load } = Module.prototype;
const spent = { wall: 0, cpu: 0 };
const timed = (work) => {
  const [wall, cpu] = [performance.now(), process.threadCpuUsage()];
  const result = work();
  const { user, system } = process.threadCpuUsage(cpu);
  spent.wall += performance.now() - wall;
  spent.cpu += (user + system) / 1000;
  return result;
};
Module.prototype.load = function (file) {
  if (!/ask-user[.]ask-user.*extension.js$/.test(file)) return load.call(this, file);
  const started = performance.now();
  timed(() => load.call(this, file));
  const { activate, deactivate } = this.exports;
  const report = () => require("node:fs").writeFileSync(process.env.HOME + "/activation.json", JSON.stringify({ ...spent, finished: performance.now() - started }));
  this.exports = { deactivate, activate: (context) => timed(() => activate(context)).finally(report) };
};`;

export function packFloor({ scratch }) {
  const views = { explorer: [{ id: "floor", name: "Floor", when: "false" }] };
  return packHelper(scratch.folder("floor"), "floor", FLOOR + STOPWATCH, { views });
}
