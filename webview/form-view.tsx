import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { readAnswers } from "../src/decisions/answers/answer-rules";
import { BLANK_ENTRY } from "../src/decisions/form";
import { visible } from "../src/base/visible-text";
import type { FormScreen, Notice, Status } from "../src/protocol/page-messages";
import { attach } from "./attachments";
import { Context, scrollContext, scrollingContext } from "./context-view";
import { send } from "./host";
import { intentOf } from "./keys";
import { Header, Icon, NoticeBar, Problem, Thumbnails } from "./parts";
import { numbering, pick } from "./picking";
import { QuestionView, selectorProblem, type EditedEntry } from "./question-view";
import { HandOver } from "./reply-view";
import { strayKeys } from "./stray-keys";

interface Props {
  screen: FormScreen;
  status: Status;
  notice: Notice | undefined;
  problem: { text: string } | undefined;
  showProblem(this: void, text?: string): void;
}

/** A gesture this soon was meant for whatever was there before. */
const GUARD_MS = 400;
const KEYS_IGNORED =
  "This is not the question that you were in, so your keys were ignored. Click in it or press Tab to go on.";
const SUBMIT_KEYS = navigator.userAgent.includes("Mac") ? "⌘Enter" : "Ctrl+Enter";

export function FormView({ screen, status, notice, problem, showProblem }: Props) {
  const { key, form } = screen;
  const [entries, setEntries] = useState<EditedEntry[]>(screen.typed.entries);
  const [problems, setProblems] = useState<(string | undefined)[]>([]);
  const [shownAt] = useState(() => performance.now());
  useLayoutEffect(() => setEntries(screen.typed.entries), [screen.typed]);
  const { comments } = screen.typed;
  const attaching = useRef(Promise.resolve());

  const change = (index: number, entry: EditedEntry) => {
    const changed = form.questions.map((_, at) => (at === index ? entry : (entries[at] ?? BLANK_ENTRY)));
    setEntries(changed);
    setProblems(problems.map((each, at) => (at === index ? undefined : each)));
    send({ type: "draft", key, typed: { entries: changed, comments } });
  };

  const isValid = () => {
    const found = readAnswers(form, entries).problems;
    const messages = form.questions.map(
      (question, at) =>
        selectorProblem(question, entries[at] ?? BLANK_ENTRY) ?? found.find((each) => each.question === at)?.message,
    );
    setProblems(messages);
    const first = messages.findIndex(Boolean);
    if (first !== -1) requestAnimationFrame(() => pointOut(first));
    return first === -1;
  };

  const finish = (type: "submit" | "decline" | "discard" | "later" | "chat") => {
    const isFinal = type !== "later" && type !== "chat";
    if (isFinal && performance.now() - shownAt < GUARD_MS) return;
    if (type === "submit" && !isValid()) return;
    void attaching.current.then(() => send({ type, key, typed: { entries, comments } }));
    if (problem) showProblem();
  };

  const handOver = (from: string) => {
    if (performance.now() - shownAt >= GUARD_MS) send({ type: "handOver", key, from });
  };
  const { earlier } = status;

  const pickByDigit = (digit: number) => {
    const scope = document.activeElement?.closest<HTMLElement>("[data-question]");
    const index = scope
      ? Number(scope.dataset.question)
      : form.questions.findIndex(({ presets }) => presets.length > 0);
    const question = form.questions[index];
    const preset = question && numbering(question)[digit - 1];
    if (!question || preset === undefined) return;
    change(index, pick(question, entries[index] ?? BLANK_ENTRY, preset));
    document.querySelector<HTMLElement>(`[data-question="${index}"] [data-preset="${preset}"]`)?.focus();
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const intent = intentOf(event);
    if (!intent || (intent.type === "page" && !scrollingContext())) return;
    event.preventDefault();
    event.stopPropagation();
    if (intent.type === "page") return scrollContext(intent.by);
    if (event.repeat) return;
    if (intent.type === "move") send(intent);
    else if (strayKeys.areExpected) showProblem(KEYS_IGNORED);
    else if (intent.type === "digit") pickByDigit(intent.digit);
    else finish(intent.type);
  };

  const takeFiles = (event: Event, transfer: DataTransfer | null) => {
    const files = [...(transfer?.files ?? [])];
    // Office programs put a picture of copied text beside the text itself.
    if (files.length === 0 || (event.type === "paste" && transfer?.types.includes("text/rtf"))) return;
    event.preventDefault();
    if (strayKeys.areExpected && event.type === "paste") return showProblem(KEYS_IGNORED);
    if (!screen.takesImages) return showProblem("This question cannot take images.");
    showProblem();
    attaching.current = attaching.current
      .then(() => attach(key, files))
      .catch((error: Error) => showProblem(error.message));
  };

  useLayoutEffect(() => {
    const listening = new AbortController();
    const { signal } = listening;
    document.addEventListener("keydown", onKeyDown, { signal, capture: true });
    document.addEventListener("paste", (event) => takeFiles(event, event.clipboardData), { signal });
    document.addEventListener("drop", (event) => takeFiles(event, event.dataTransfer), { signal });
    for (const type of ["dragenter", "dragover"] as const) document.addEventListener(type, acceptFiles, { signal });
    const dropStrayWarning = () => problem?.text === KEYS_IGNORED && !strayKeys.areExpected && showProblem();
    for (const type of ["click", "keyup"]) document.addEventListener(type, dropStrayWarning, { signal });
    return () => listening.abort();
  });

  return (
    <div class={`screen form ${isLong(screen.context?.html) ? "long-context" : ""}`} data-key={key}>
      <Header heading={screen}>
        <span
          class={`waiting ${status.isWaitedFor ? "yes" : "no"}`}
          title={status.isWaitedFor ? undefined : NOT_WAITING}
        >
          {status.isWaitedFor ? "Agent is waiting" : "Not waiting"}
        </span>
        {screen.hasTerminal && (
          <vscode-button
            appearance="icon"
            aria-label="Show Terminal"
            title="Show Terminal"
            onClick={() => send({ type: "terminal" })}
          >
            <Icon name="terminal" />
          </vscode-button>
        )}
        {status.total > 1 && <Pager status={status} />}
      </Header>
      <NoticeBar notice={notice} />
      {form.permission && (
        <div class="notice permission">
          <Icon name="shield" />
          <div>
            <strong>Permission request.</strong> Nothing is allowed unless you choose so.
          </div>
        </div>
      )}
      <div class="columns">
        {screen.context && <Context decisionKey={key} {...screen.context} />}
        <div class="answering">
          <div class="questions start" tabIndex={-1}>
            {earlier && <HandOver earlier={earlier} onSend={() => handOver(earlier.key)} />}
            {form.change && <ChangedFiles decisionKey={key} files={form.change.files} />}
            {form.questions.map((question, index) => (
              <QuestionView
                key={question.id}
                {...{ index, question, entry: entries[index] ?? BLANK_ENTRY, problem: problems[index] }}
                isCompact={form.questions.length > 1}
                onChange={(entry) => change(index, entry)}
              />
            ))}
            <Thumbnails images={status.images} onRemove={(path) => send({ type: "detach", key, path })} />
          </div>
          <footer>
            <Problem text={problem?.text} />
            <div class="actions">
              <vscode-button title={SUBMIT_KEYS} onClick={() => finish("submit")}>
                Submit
              </vscode-button>
              <vscode-button appearance="secondary" onClick={() => finish("decline")}>
                Decline
              </vscode-button>
              <vscode-button appearance="secondary" title="Esc" onClick={() => finish("later")}>
                Later
              </vscode-button>
              <span class="quiet">
                {screen.hasChat && (
                  <button class="link" title="Tell the agent to ask in its chat" onClick={() => finish("chat")}>
                    Answer in chat
                  </button>
                )}
                <button class="link" title="Close this for good, with no answer" onClick={() => finish("discard")}>
                  Discard
                </button>
              </span>
            </div>
          </footer>
        </div>
      </div>
    </div>
  );
}

function isLong(html = ""): boolean {
  return html.length > 900 || html.split("\n").length > 10;
}

const NOT_WAITING = "You can still answer. The answer is kept until the agent asks for it.";

function Pager({ status }: { status: Status }) {
  return (
    <nav aria-label="Pending decisions">
      <vscode-button
        appearance="icon"
        aria-label="Previous decision"
        title="Alt+PageUp"
        onClick={() => send({ type: "move", by: -1 })}
      >
        <Icon name="previous" />
      </vscode-button>
      <span class="position">
        {status.position} of {status.total}
      </span>
      <vscode-button
        appearance="icon"
        aria-label="Next decision"
        title="Alt+PageDown"
        onClick={() => send({ type: "move", by: 1 })}
      >
        <Icon name="next" />
      </vscode-button>
    </nav>
  );
}

function ChangedFiles({ decisionKey, files }: { decisionKey: string; files: string[] }) {
  return (
    <section class="files" aria-label="Changed files">
      <span class="hint">Open in the diff editor:</span>
      {files.map((file) => (
        <button class="link" key={file} onClick={() => send({ type: "diff", key: decisionKey, file })}>
          {visible(file)}
        </button>
      ))}
    </section>
  );
}

function pointOut(question: number): void {
  const fieldset = document.querySelector(`[data-question="${question}"]`);
  if (!fieldset?.contains(document.activeElement) && document.hasFocus()) {
    fieldset?.querySelector<HTMLElement>("vscode-text-field, input, vscode-text-area")?.focus();
  }
  fieldset?.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
}

/** Unless the page claims a drag of files, the editor takes it and opens them. */
function acceptFiles(event: DragEvent): void {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  event.stopPropagation();
}
