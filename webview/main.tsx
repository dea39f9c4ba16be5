import { options, render } from "preact";
import { visible } from "../src/base/visible-text";
import { titleOf } from "../src/decisions/form";
import type { Notice, Screen, Status, ToPage } from "../src/protocol/page-messages";
import { CardView } from "./card/card-view";
import { claimDrags } from "./form/attachments";
import { FormView } from "./form/form-view";
import { takeSpareForm } from "./form/spare-form";
import { strayKeys } from "./form/stray-keys";
import { guardDoubleClicks } from "./guards";
import { send } from "./host";
import { followLink } from "./links";
import { RecordView } from "./record-view";
import "./toolkit";
import "./styles/page.css";
import "./styles/form.css";
import "./styles/context.css";
import "./styles/review.css";
import "./styles/card.css";

interface State {
  screen: Screen;
  status?: Status;
  notice?: Notice;
  unsent?: string;
  problem?: string;
}

let state: State = { screen: { kind: "empty" } };
const main = document.body.appendChild(document.createElement("main"));
/** Each screen has a root of its own, so nothing of one decision can reach the next. */
let root = main.appendChild(document.createElement("div"));
const announcer = document.body.appendChild(document.createElement("div"));
announcer.className = "for-screen-readers";
announcer.setAttribute("role", "status");

// A key pressed right after another must see the first one's effect.
options.debounceRendering = queueMicrotask;

const actions = {
  showProblem: (problem?: string) => update({ problem }),
  dropNotice: () => update({ notice: undefined }),
  forgetUnsent: () => {
    send({ type: "forgetUnsent" });
    update({ unsent: undefined });
    focusForm();
  },
};

function update(change: Partial<State>): void {
  state = { ...state, ...change };
  render(view(state), root);
}

function view({ screen, status, ...told }: State) {
  if (screen.kind === "record") return <RecordView screen={screen} {...told} {...actions} />;
  if (screen.kind === "empty" || !status) return null;
  const { form } = screen;
  const props = { screen, status, ...told, ...actions };
  return form.kind === "approval" ? (
    <CardView approval={form.approval} {...props} />
  ) : (
    <FormView form={form} {...props} />
  );
}

function nameOf(screen: Screen): string {
  return screen.kind === "empty" ? "" : `${screen.kind} ${screen.key}`;
}

function show({ screen, status, notice, unsent }: ToPage & { type: "show" }): void {
  const before = state.screen;
  const isSame = nameOf(screen) === nameOf(before);
  if (!isSame) {
    render(null, root);
    root =
      (screen.kind === "form" && screen.form.kind !== "approval" && takeSpareForm()) || document.createElement("div");
    main.replaceChildren(root);
  }
  // Keys that were pressed while this message was on its way are not in its draft.
  const keepsTyping = isSame && before.kind === "form" && document.hasFocus();
  update({ screen: keepsTyping ? before : screen, status, notice, unsent, problem: undefined });
}

/** Focusing from a page that does not have the focus would take it from the editor. */
function focusForm(): void {
  if (document.hasFocus() && document.activeElement === document.body)
    root.querySelector<HTMLElement>(".start")?.focus({ preventScroll: true });
}

function announce(screen: Screen, notice: Notice | undefined): void {
  const question = screen.kind === "form" ? `${screen.agent} asks: ${titleOf(screen.form)}` : "";
  // A live region speaks only when it changes after it has been drawn.
  setTimeout(() => (announcer.textContent = visible(`${notice?.text ?? ""} ${question}`.trim())), 100);
}

guardDoubleClicks(() => nameOf(state.screen));
claimDrags(() => state.screen.kind === "record" && actions.showProblem("This is closed, so nothing was attached."));
main.addEventListener("click", (event) => followLink(event, state.screen));

// Behind a maximised editor group, the panel still counts as visible but has no width.
const reportPresence = () => send({ type: "presence", hasFocus: document.hasFocus(), hasRoom: innerWidth > 0 });
matchMedia("(min-width: 1px)").addEventListener("change", reportPresence);
window.addEventListener("blur", reportPresence);
window.addEventListener("focus", () => {
  reportPresence();
  setTimeout(focusForm);
});
window.addEventListener("message", ({ data: message }: MessageEvent<ToPage>) => {
  switch (message.type) {
    case "show":
      strayKeys.expect(message.notice?.tone === "warning" && document.hasFocus());
      show(message);
      announce(message.screen, message.notice);
      return focusForm();
    case "status":
      return update({ status: message.status });
    case "typed":
      if (state.screen.kind !== "form" || state.screen.key !== message.key) return;
      return update({ screen: { ...state.screen, typed: message.typed } });
    case "problem":
      return update({ problem: message.text });
    case "focus":
      strayKeys.expect(false);
      return focusForm();
  }
});
send({ type: "ready" });
reportPresence();
