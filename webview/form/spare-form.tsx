import { render } from "preact";
import type { QuestionForm } from "../../src/decisions/form";
import type { FormScreen, Status } from "../../src/protocol/page-content";
import { FormView } from "./form-view";

// Building the toolkit's controls is most of the work of showing a question. So the next form is built while the page
// is idle, and only filled in when its question comes. It has never held another decision's text or undo history.

const IDLE_AFTER_MS = 250;

const presets = ["1", "2"].map((value) => ({ label: "", value }));
const form: QuestionForm = {
  kind: "question",
  listed: false,
  questions: [{ id: "", text: "", presets, multiSelect: false, allowCustom: true }],
};
const screen: FormScreen = {
  kind: "form",
  key: "",
  agent: "",
  place: "",
  askedAt: 0,
  home: "",
  form,
  fromHook: false,
  typed: { entries: [], comments: [] },
  canAnswerElsewhere: true,
  takesImages: true,
  canDiscard: true,
  hasTerminal: true,
  hasSession: false,
  hasEditor: true,
};
const status: Status = { position: 1, total: 1, isWaitedFor: true, images: [] };

let spare: HTMLDivElement | undefined;
let timer: number | undefined;

/** A root that holds a blank form, if one is ready. */
export function takeSpareForm(): HTMLDivElement | undefined {
  const taken = spare;
  spare = undefined;
  clearTimeout(timer);
  timer = setTimeout(build, IDLE_AFTER_MS);
  return taken;
}

function build(): void {
  const nothing = () => {};
  // A control builds its insides only in the document.
  spare = document.body.appendChild(document.createElement("div"));
  render(<FormView isSpare {...{ screen, form, status }} showProblem={nothing} dropNotice={nothing} />, spare);
  spare.remove();
}
