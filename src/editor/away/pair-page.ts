import { randomBytes } from "node:crypto";
import { renderSVG } from "uqr";
import { LINK_MS, type Device } from "../../away/phone/pairings";
import { withoutMarkup } from "../../away/reminders/message";

export type LinkState =
  | { is: "starting" | "expired" }
  | { is: "blocked"; problem: string }
  | { is: "used"; by: string }
  | { is: "ready"; link: string; isPublic: boolean };

export interface PairView {
  state: LinkState;
  port: number;
  devices: Device[];
}

export type PairAction = "copy" | "address" | "renew" | "revoke";

const STYLE = `
body { max-width: 760px; padding: 4px 20px 20px; line-height: 1.45 }
h1 { font-size: 1.5em; font-weight: 600 }
h2 { margin-top: 24px; font-size: 1.1em }
.pair { display: flex; flex-wrap: wrap; gap: 4px 20px }
.pair svg { flex: none; width: 228px; height: 228px; shape-rendering: crispEdges }
.pair div { flex: 1 1 240px; min-width: 0 }
.pair p:first-child { margin-top: 0 }
#link { overflow-wrap: anywhere; user-select: all }
button { margin: 0 6px 4px 0; padding: 4px 11px; border: 1px solid var(--vscode-button-border, transparent); border-radius: 2px; font: inherit; cursor: pointer; color: var(--vscode-button-foreground); background: var(--vscode-button-background) }
button:focus-visible { outline: 1px solid var(--vscode-focusBorder); outline-offset: 2px }
td { padding: 2px 20px 2px 0 }`;

const SCRIPT = `const editor = acquireVsCodeApi();
addEventListener("click", ({ target: { dataset } }) => dataset.action && editor.postMessage({ ...dataset }));`;

export function pairPage(view: PairView): string {
  const nonce = randomBytes(16).toString("base64");
  const rows = view.devices.map(
    ({ id, name, pairedAt }) =>
      `<tr><td>${withoutMarkup(name)}<td>paired ${new Date(pairedAt).toLocaleString()}<td>${button("revoke", "Revoke", id)}`,
  );
  return `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${nonce}'; script-src 'nonce-${nonce}'">
<title>Pair a Phone</title>
<style nonce="${nonce}">${STYLE}</style>
<h1>Pair a phone</h1>
${linkPart(view)}
${rows.length > 0 ? `<h2>Paired devices</h2><table>${rows.join("")}</table>` : ""}
<script nonce="${nonce}">${SCRIPT}</script>
</html>`;
}

function linkPart({ state, port }: PairView): string {
  const setAddress = button("address", "Set Public Address…");
  switch (state.is) {
    case "starting":
      return "<p>Starting…</p>";
    case "blocked":
      return `<p role="alert">${withoutMarkup(state.problem)}</p>${setAddress}`;
    case "expired":
      return `<p>The link has expired.</p>${button("renew", "New Link")}`;
    case "used":
      return `<p role="status"><b>${withoutMarkup(state.by)}</b> is paired.</p>${button("renew", "Pair Another")}`;
    case "ready": {
      const advice = state.isPublic
        ? `Scan this with the phone's camera. The address must lead to port ${port} of this machine.`
        : `<b>So far this link works only on this machine.</b> For a phone, publish port ${port}: run <code>tailscale serve --bg ${port}</code>, or forward it in the Ports view. Then set the address that you get.`;
      return `<div class="pair"><span role="img" aria-label="The link as a QR code">${renderSVG(state.link, { border: 4, pixelSize: 1 })}</span><div>
<p>${advice}</p>
<p><code id="link">${withoutMarkup(state.link)}</code></p>
${button("copy", "Copy Link")}${setAddress}
<p>Whoever opens this link can answer your agents. It works once, for ${LINK_MS / 60_000} minutes, and only while this tab is open.</p>
</div></div>`;
    }
  }
}

function button(action: PairAction, label: string, id = ""): string {
  return `<button data-action="${action}" data-id="${encodeURIComponent(id)}">${label}</button>`;
}
