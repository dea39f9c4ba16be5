/** The floor: a bare webview extension that shows each line sent to its socket, and reports one click. */
export const FLOOR = `
const vscode = require("vscode");
const html = '<main><p class="text"></p><button>Submit</button></main><script>const api = acquireVsCodeApi();' +
  'onmessage = ({ data }) => (document.querySelector("p").textContent = data);' +
  'document.querySelector("button").onclick = () => api.postMessage("click"); api.postMessage("ready");</script>';
exports.activate = () => {
  let panel;
  require("node:net").createServer((socket) => socket.on("data", (data) => {
    const line = String(data);
    if (line === "close") return void (panel?.dispose(), (panel = undefined));
    if (panel) return void panel.webview.postMessage(line);
    panel = vscode.window.createWebviewPanel("floor", "Floor", { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true }, { enableScripts: true });
    panel.webview.html = html;
    panel.webview.onDidReceiveMessage((message) => (message === "ready" ? panel.webview.postMessage(line) : socket.write(message)));
  })).listen(process.env.HOME + "/floor.sock");
};`;
