import { oneLine } from "../../base/visible-text";
import { titleWithoutArguments } from "../../decisions/approvals/titles";
import type { Caller } from "../../decisions/caller";
import type { Item, Project } from "../../decisions/desk/desk";
import { describeCaller } from "../../decisions/desk/wording";
import { isPermission, titleOf, type Form } from "../../decisions/form";
import { titleOf as sessionTitleOf } from "../../sessions/session";
import type { SessionItem } from "../../sessions/session-desk";
import { staysAtDesk } from "../secret-questions";
import type { Need, SessionNews } from "./needs";

interface Who {
  agent: string;
  project: string;
}

export interface PushedDecision extends Who {
  kind: "question" | "permission";
  question?: string;
}

export interface PushedSession extends Who {
  state: SessionNews;
  title?: string;
  /** The start of its last message, or why it failed. */
  summary?: string;
}

/** What a push or a system notification says. */
export interface Message {
  title: string;
  body: string;
  decisions: PushedDecision[];
  sessions: PushedSession[];
  /** The phone's page. It holds no credential. */
  link?: string;
}

// With these, a message stays under the 4,096 bytes past which ntfy makes it an attachment.
const MOST_LINES = 3;
const LONGEST = { name: 50, question: 200, title: 60, summary: 140 };

/** The most pressing first, because a message has room for only a few lines. */
const STATES: SessionNews[] = ["waiting", "failed", "finished"];
const VERBS = { waiting: "waits in its terminal", failed: "has failed", finished: "has finished" };

export function messageFor(subjects: Need["about"][], includeText: boolean, page?: URL): Message {
  const asked = subjects.flatMap(({ kind, item }) =>
    kind === "decision" ? { pushed: pushedDecision(item, includeText), kind: item.decision.form.kind } : [],
  );
  const sessions = subjects
    .flatMap(({ kind, item }) => (kind === "decision" ? [] : pushedSession(kind, item, includeText)))
    .sort((a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state));
  const lines = [...new Set([...asked.map(decisionLine), ...sessions.map(sessionLine)])];
  const more = lines.length > MOST_LINES ? [`And ${lines.length - MOST_LINES} more.`] : [];
  return {
    title: headingFor(subjects),
    body: [...lines.slice(0, MOST_LINES), ...more].join("\n"),
    decisions: asked.map(({ pushed }) => pushed),
    sessions,
    link: page && new URL(queryFor(subjects) + page.hash, page).href,
  };
}

export function testMessage(page?: URL): Message {
  const body = "This is a test. Pushes reach you here.";
  return { title: "Ask User", body, decisions: [], sessions: [], link: page?.href };
}

/** For Slack and Linux desktops, which read these three characters as markup. */
export function withoutMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function headingFor(subjects: Need["about"][]): string {
  const areAll = (wanted: string) => subjects.every(({ kind }) => kind === wanted);
  const agents = new Set(
    subjects.map(({ kind, item }) => (kind === "decision" ? item.decision : item.session).caller.id),
  );
  if (areAll("decision") && subjects.length > 1) return `${subjects.length} decisions are waiting`;
  const outcome = ["finished", "failed"].find(areAll);
  if (agents.size === 1) return outcome ? `An agent has ${outcome}` : "An agent is waiting";
  return `${agents.size} agents ${outcome ? `have ${outcome}` : "need you"}`;
}

/** A push about one thing opens it, and any other opens the list. */
function queryFor([only, ...others]: Need["about"][]): string {
  if (!only || others.length > 0) return "";
  if (only.kind !== "decision") return `?session=${only.item.session.key}`;
  return staysAtDesk(only.item.decision) ? "" : `?decision=${encodeURIComponent(only.item.decision.key)}`;
}

function whoOf(caller: Caller, { name }: Project): Who {
  const place = describeCaller(caller).place || name;
  return { agent: oneLine(caller.label, LONGEST.name), project: oneLine(place, LONGEST.name) };
}

function pushedDecision({ decision, project }: Item, includeText: boolean): PushedDecision {
  return {
    ...whoOf(decision.caller, project),
    kind: isPermission(decision.form) ? "permission" : "question",
    question: includeText && !staysAtDesk(decision) ? oneLine(pushedTitle(decision.form), LONGEST.question) : undefined,
  };
}

function pushedTitle(form: Form): string {
  return form.kind === "approval" ? titleWithoutArguments(form.approval) : titleOf(form);
}

function pushedSession(state: SessionNews, { session, project }: SessionItem, includeText: boolean): PushedSession {
  const quoted = (text: string | undefined, length: number) =>
    includeText && text ? oneLine(text, length) : undefined;
  return {
    ...whoOf(session.caller, project),
    state,
    title: quoted(sessionTitleOf(session), LONGEST.title),
    // What it waits for is never quoted, as that can be a command with a token in it.
    summary: state === "waiting" ? undefined : quoted(session.result?.summary, LONGEST.summary),
  };
}

function decisionLine({ pushed, kind }: { pushed: PushedDecision; kind: Form["kind"] }): string {
  const { agent, project, question } = pushed;
  const who = `${agent} in ${project}`;
  if (kind === "approval") return `${who} requests permission${question === undefined ? "." : `: ${question}`}`;
  if (question !== undefined) return `${who} asks: ${question}`;
  return `${who} has ${kind === "plan" ? "a plan to review" : "a question"}.`;
}

function sessionLine({ agent, project, state, title, summary }: PushedSession): string {
  const who = `${agent} in ${project}${title === undefined ? "" : ` (“${title}”)`}`;
  return `${who} ${VERBS[state]}${summary === undefined ? "." : `: ${summary}`}`;
}
