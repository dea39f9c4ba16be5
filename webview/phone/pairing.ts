import { element } from "./dom";

// Not a cookie: those go to every port of a host, and along with other sites' requests.
const KEY = `ask-user credential ${location.pathname}`;

export const credential = {
  get: () => localStorage.getItem(KEY) ?? undefined,
  set: (value: string) => localStorage.setItem(KEY, value),
  forget: () => localStorage.removeItem(KEY),
};

const HOW = "In the editor, run “Ask User: Pair a Phone…” and scan its code.";
const REFUSALS: Record<number, string> = {
  401: `This link has been used, or has expired. ${HOW}`,
  403: "Ask User does not know this address. Set askUser.away.publicUrl to it in the editor.",
  429: "There were too many wrong tries. Wait a minute, and try again.",
};

export function unpairedView(): HTMLElement {
  return element("section", { className: "welcome" }, element("h2", {}, "This browser is not paired"), HOW);
}

/** It takes a tap, so that a preview of the link does not use it up. */
export function pairingView(token: string): HTMLElement {
  const device = /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? "Browser";
  const name = element("input", { value: device, maxLength: 40, autocomplete: "off" });
  const button = element("button", { className: "primary" }, "Pair");
  const problem = element("p", { className: "problem", role: "alert", hidden: true });
  const pair = async () => {
    const response = await fetch("pair", { method: "POST", body: JSON.stringify({ token, name: name.value }) });
    if (!response.ok) return REFUSALS[response.status];
    credential.set((await response.json()).credential);
    location.replace(location.pathname);
    return "";
  };
  const onsubmit = async (event: Event) => {
    event.preventDefault();
    button.disabled = true;
    problem.textContent = (await pair().catch(() => undefined)) ?? "The editor could not be reached. Try again.";
    button.disabled = problem.hidden = problem.textContent === "";
  };
  return element(
    "form",
    { className: "welcome", onsubmit },
    element("h2", {}, "Pair this browser"),
    element("p", {}, "It will be able to read and answer your agents’ questions, until you revoke it in the editor."),
    element("label", {}, "Its name in your history", name),
    button,
    problem,
    credential.get() !== undefined && element("p", {}, element("a", { href: location.pathname }, "Go to the inbox")),
  );
}
