import type { FromPage } from "../../src/protocol/page-messages";
import { credential, pairingView, unpairedView } from "./pairing";
import { Shell } from "./shell";
import "./theme.css";
import "./phone.css";

// This runs before the form's own bundle, and gives it what the editor would.

// The form believes whatever is posted to its window. Here, only the shell may speak to it, and no other site.
addEventListener("message", (event) => event.isTrusted && event.stopImmediatePropagation(), { capture: true });
// A new link that is opened in this tab differs only in its fragment.
addEventListener("hashchange", () => location.hash && location.reload());

const token = /^#([\w-]+)/.exec(location.hash)?.[1];
const secret = credential.get();
const shell = token === undefined && secret !== undefined ? new Shell(secret) : undefined;
if (!shell) document.body.append(token === undefined ? unpairedView() : pairingView(token));

Object.assign(window, { acquireVsCodeApi: () => ({ postMessage: (message: FromPage) => shell?.fromForm(message) }) });
