import { options, render } from "preact";
import { visible } from "../src/base/visible-text";
import type { Notice, Screen, Status, ToPage } from "../src/protocol/page-messages";
import { FormView } from "./form-view";
import { send } from "./host";
import { RecordView } from "./record-view";
import { strayKeys } from "./stray-keys";
import "./toolkit";
import "./styles/page.css";
import "./styles/form.css";
import "./styles/context.css";

interface State {
  screen: Screen;
  status?: Status;
  notice?: Notice;
  problem?: { text: string };
}

let state: State = { screen: { kind: "empty" } };
const root = document.body.appendChild(document.createElement("main"));
const announcer = document.body.appendChild(document.createElement("div"));
announcer.className = "for-screen-readers";
announcer.setAttribute("role", "status");

// A key pressed right after another must see the first one's effect.
options.debounceRendering = queueMicrotask;

function update(change: Partial<State>): void {
  state = { ...state, ...change };
  const { screen, status, notice, problem } = state;
  const showProblem = (text?: string) => update({ problem: text === undefined ? undefined : { text } });
  render(
    screen.kind === "form" && status ? (
      <FormView key={screen.key} {...{ screen, status, notice, problem, showProblem }} />
    ) : (
      screen.kind === "record" && <RecordView key={screen.key} {...{ screen, notice, problem }} />
    ),
    root,
  );
}

/** Focusing from a page that does not have the focus would take it from the editor. */
function focusForm(): void {
  if (document.hasFocus() && document.activeElement === document.body)
    root.querySelector<HTMLElement>(".start")?.focus();
}

function announce(screen: Screen, notice: Notice | undefined): void {
  const question = screen.kind === "form" ? `${screen.agent} asks: ${screen.form.questions[0]?.text}` : "";
  // A live region speaks only when it changes after it has been drawn.
  setTimeout(() => (announcer.textContent = visible(`${notice?.text ?? ""} ${question}`.trim())), 100);
}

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
      update({ screen: message.screen, status: message.status, notice: message.notice, problem: undefined });
      announce(message.screen, message.notice);
      return focusForm();
    case "status":
      return update({ status: message.status });
    case "typed":
      if (state.screen.kind !== "form" || state.screen.key !== message.key) return;
      return update({ screen: { ...state.screen, typed: message.typed } });
    case "problem":
      return update({ problem: { text: message.text } });
    case "focus":
      strayKeys.expect(false);
      return focusForm();
  }
});
send({ type: "ready" });
reportPresence();
