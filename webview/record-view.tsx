import { labelsOf, markedLabel, type Answer, type Question } from "../src/decisions/form";
import { describeEnding, wasTakenAway, type FinalDecision } from "../src/decisions/lifecycle";
import { visible } from "../src/base/visible-text";
import type { Notice, RecordScreen } from "../src/protocol/page-messages";
import { Context } from "./context-view";
import { Header, Icon, Problem, Thumbnails, Unsent } from "./parts";

interface Props {
  screen: RecordScreen;
  notice: Notice | undefined;
  problem: { text: string } | undefined;
}

const DISMISSED_BY = { later: "Later", closed: "tab closed", chat: "Answer in chat" };

/** A final decision: what was just sent, or an entry of the history. */
export function RecordView({ screen, notice, problem }: Props) {
  const { decision, detailed } = screen;
  const isByPerson = !wasTakenAway(decision);
  const answers = decision.status === "answered" ? decision.answers : [];
  return (
    <div class="screen record start" tabIndex={-1}>
      <Header heading={screen} />
      <div class={`notice ${isByPerson ? "info" : "warning"}`}>
        <Icon name={isByPerson ? "check" : "warning"} />
        <div>
          <span class="outcome">{visible(outcomeOf(decision))}</span>
          {notice?.unsent && <Unsent text={notice.unsent} />}
        </div>
      </div>
      <Problem text={problem?.text} />
      {decision.form.questions.map((question) => (
        <Answered key={question.id} {...{ question, detailed }} answer={answers.find(({ id }) => id === question.id)} />
      ))}
      {decision.status === "declined" && <Note text={decision.note} />}
      <Thumbnails images={screen.images} />
      {detailed && <Facts decision={decision} />}
      {screen.context && <Context decisionKey={screen.key} {...screen.context} />}
    </div>
  );
}

function outcomeOf(decision: FinalDecision): string {
  if (decision.status === "superseded") return `Superseded. ${describeEnding(decision)}`;
  if (decision.status === "cancelled")
    return wasTakenAway(decision) ? `Cancelled. ${describeEnding(decision)}` : "Discarded.";
  const verb = decision.status === "answered" ? "Answered" : "Declined";
  const { label } = decision.caller;
  return decision.collected
    ? `${verb}, and sent to ${label}.`
    : `${verb}, not collected. It is kept until ${label} asks for it.`;
}

interface AnsweredProps {
  question: Question;
  answer: Answer | undefined;
  detailed: boolean;
}

function Answered({ question, answer, detailed }: AnsweredProps) {
  const given = answer && labelsOf([question], answer).join("\n");
  const sent = answer && [answer.answer].flat().join("\n");
  return (
    <div class="answered">
      <h2 class="text">{visible(question.text)}</h2>
      {detailed && question.presets.length > 0 && (
        <ol class="offered">
          {question.presets.map((preset) => (
            <li key={preset.value}>
              {visible(markedLabel(preset))}
              {preset.description && <span class="description">{visible(preset.description)}</span>}
            </li>
          ))}
        </ol>
      )}
      {given !== undefined && <blockquote class="given">{visible(given) || "None"}</blockquote>}
      {detailed && sent !== given && <Note name="Sent as" text={sent} />}
      <Note text={answer?.note} />
    </div>
  );
}

function Note({ name = "Note", text }: { name?: string; text: string | undefined }) {
  return text === undefined ? null : (
    <p class="note">
      <span class="hint">{name}: </span>
      {visible(text)}
    </p>
  );
}

function Facts({ decision }: { decision: FinalDecision }) {
  const time = (at: number) => new Date(at).toLocaleString();
  const facts = [
    ["Decision id", decision.id],
    ["Scope digest", decision.scopeDigest],
    ["Folder", decision.caller.folder],
    ["Workflow", decision.workflow],
    ["Asked", time(decision.createdAt)],
    ...decision.dismissals.map(({ at, via }) => ["Dismissed", `${time(at)} (${DISMISSED_BY[via]})`]),
    ["Ended", time(decision.endedAt)],
    ["Collected", decision.collected ? time(decision.collected.at) : "No"],
  ];
  return (
    <dl class="facts">
      {facts.flatMap(([name, value]) => (value ? [<dt>{name}</dt>, <dd>{visible(value)}</dd>] : []))}
    </dl>
  );
}
