import { nameFor } from "../base/digest";
import type { Caller } from "../decisions/caller";
import { beginsSession, type AgentEvent, type Delivery, type Report } from "./report";
import { BLANK_MESSAGE, hasEnded, isBusy, shortened, summaryOf } from "./session";
import type { Happening, Message, MessageDraft, Session, SessionEvent, State } from "./session";

export type Change = { at: number } & (
  | ({ type: "report" } & Report)
  | { type: "asked"; key: string }
  | { type: "read"; until: number }
  | { type: "linked" | "unlinked" | "dismissed" }
  | { type: "sending"; id: string; link: string }
  /** Here `at` is when the sending began, because the turn that it starts may be over before this is known. */
  | { type: "sent"; id: string; delivery: Delivery }
);

/** A session after a change, with what must be stored beside it. */
export interface Step {
  session: Session;
  events: SessionEvent[];
  /** The person's words that no longer have a place in the session. */
  notSent: { draft: MessageDraft; why: string }[];
}

export const MAY_HAVE_ARRIVED = "The agent did not confirm it, so it may have arrived. It is not sent again.";
const ENDED = "The session ended first.";
/** A report that is older than the state by more than this means that the clock was set back. */
const LATE_MS = 60_000;

export function unchanged(session: Session): Step {
  return { session, events: [], notSent: [] };
}

/** The whole life of a session and of its messages. A change that does not apply returns the same session. */
export function advance(session: Session, change: Change): Step {
  const step = unchanged(session);
  const { at } = change;
  switch (change.type) {
    case "report":
      return afterReport(step, change);
    case "asked":
      return log(relist(step), { type: "decision", key: change.key }, at);
    case "read":
      return set(step, { readUntil: Math.max(session.readUntil, Math.min(change.until, session.count)) });
    case "dismissed":
      return set(step, { isDismissed: true, readUntil: session.count });
    case "linked":
      return set(step, { isLinked: true });
    case "unlinked": {
      const unlinked = dropMessages(set(step, { isLinked: false }), "The connection to the agent was lost.", at);
      // With no process to watch, the link was all that could tell of its end.
      return session.caller.pid === undefined ? afterEvent(unlinked, { type: "lost" }, at) : unlinked;
    }
    case "sending":
      return setSender(step, change.id, change.link);
    case "sent": {
      const { delivery } = change;
      const message = session.messages.find(({ id }) => id === change.id);
      if (!message) return step;
      if (delivery.status === "refused") return drop(step, message, delivery.reason, at);
      if (delivery.status === "busy") return setSender(step, message.id, undefined);
      return set(deliver(step, message, at), { echo: digestOf(message.text) });
    }
  }
}

function afterReport(before: Step, { at, caller, event, title, whyUnlinked, trustSeconds }: Report): Step {
  const { session } = before;
  const isOtherProcess = isElsewhere(session.caller, caller);
  // A conversation that has been resumed elsewhere does not end with the process that had it before.
  if (isOtherProcess && (event.type === "ended" || isLate(session, at))) return before;
  const step = isOtherProcess ? afterEvent(before, { type: "ended" }, at) : before;
  const described = set(step, {
    caller: isOtherProcess ? caller : withNews(session.caller, caller),
    title: (title && summaryOf(title, 100)) || session.title,
    whyUnlinked: whyUnlinked ?? session.whyUnlinked,
  });
  const after = afterEvent(beginsSession(event) ? relist(described) : described, event, at);
  const isTrustRenewed = trustSeconds !== undefined && isBusy(after.session) && !isLate(session, at);
  return isTrustRenewed ? set(after, { trustedUntil: at + trustSeconds * 1000 }) : after;
}

function isElsewhere(known: Caller, reported: Caller): boolean {
  if (Boolean(known.inDaemon) !== Boolean(reported.inDaemon)) return true;
  return known.pid !== undefined && reported.pid !== undefined && known.pid !== reported.pid;
}

/** Not every report can name the process. One that tells nothing new gives the same object, and so causes no write. */
function withNews(known: Caller, reported: Caller): Caller {
  const pid = known.pid ?? reported.pid;
  const isSame = pid === known.pid && reported.checkout?.branch === known.checkout?.branch;
  return isSame ? known : { ...known, ...reported, pid };
}

function afterEvent(step: Step, event: AgentEvent, at: number): Step {
  const { session } = step;
  const { state } = session;
  switch (event.type) {
    case "prompted":
      return afterPrompt(step, event.text, at);
    case "working":
      return state.status === "working" ? confirm(step, at) : enter(step, { status: "working" }, at);
    case "waiting": {
      const what = event.what && summaryOf(event.what);
      const isKnown = state.status === "waiting" && [undefined, state.what].includes(what);
      return isKnown ? confirm(step, at) : enter(step, { status: "waiting", what }, at);
    }
    case "finished":
    case "failed":
      return afterResult(step, event.type, event.text, at);
    case "stopped": {
      const isUnderWay = isBusy(session) || state.status === "unknown";
      if (!isUnderWay || isLate(session, at)) return step;
      return enter(log(step, { type: "stopped" }, at), { status: "finished" }, at);
    }
    case "resumed":
      return hasEnded(session) || state.status === "unknown" ? enter(step, lastResultOf(session), at) : step;
    case "ended": {
      const ended = hasEnded(session) || isLate(session, at) ? step : end(step, at);
      return event.isByPerson ? set(ended, { readUntil: ended.session.count }) : ended;
    }
    case "lost":
      return state.status === "ended" || state.status === "unknown"
        ? step
        : enter(step, { status: "unknown", was: state.status }, at);
    case "described":
      return step;
  }
}

/** A message from here is confirmed by its link and is also reported as a prompt, in either order. It is one event. */
function afterPrompt(step: Step, text: string, at: number): Step {
  const { echo, messages } = step.session;
  const digest = digestOf(text);
  if (digest === echo) return enter(set(step, { echo: undefined }), { status: "working" }, at);
  const message = messages.find((each) => each.sentBy !== undefined && digestOf(each.text) === digest);
  return message ? deliver(step, message, at) : beginTurn(step, { type: "prompt", text }, at);
}

function deliver(step: Step, message: Message, at: number): Step {
  return beginTurn(relist(without(step, message)), { type: "prompt", text: message.text, isMessage: true }, at);
}

function beginTurn(before: Step, prompt: Extract<Happening, { type: "prompt" }>, at: number): Step {
  const { session } = before;
  const step = log(before, { ...prompt, text: shortened(prompt.text) }, at);
  // Whoever types in the terminal has read what it shows. A message may have been queued long before.
  const isRead = !prompt.isMessage && !isLate(session, at);
  const noted = set(step, {
    firstPrompt: session.firstPrompt ?? (summaryOf(prompt.text, 60) || undefined),
    readUntil: isRead ? step.session.count : session.readUntil,
    echo: undefined,
  });
  return enter(noted, { status: "working" }, at);
}

function afterResult(before: Step, status: "finished" | "failed", text: string, at: number): Step {
  const { session } = before;
  const summary = summaryOf(text);
  const logged = log(before, { type: status, text: shortened(text) }, at);
  const step = set(logged, { result: { number: logged.session.count, status, summary } });
  // A turn's last message can take longer to arrive than the news that the turn is over.
  const wasStopped = session.state.status === "finished" && session.state.summary === undefined;
  const entered = enter(step, { status, summary }, wasStopped ? Math.max(at, session.since) : at);
  if (entered.session.state.status !== "failed") return entered;
  // The person wrote them expecting the turn to succeed, and a failed session goes on only when they say so.
  const queued = session.messages.filter(({ sentBy }) => sentBy === undefined);
  return queued.reduce((each, message) => drop(each, message, "The turn before it failed.", at), entered);
}

function end(before: Step, at: number): Step {
  const { draft } = before.session;
  const step = enter(log(dropMessages(before, ENDED, at), { type: "ended" }, at), { status: "ended" }, at);
  return { ...set(step, { isLinked: false, draft: BLANK_MESSAGE }), notSent: [...step.notSent, { draft, why: ENDED }] };
}

function lastResultOf({ result }: Session): State {
  return result ? { status: result.status, summary: result.summary } : { status: "finished" };
}

function dropMessages(step: Step, why: string, at: number): Step {
  return step.session.messages.reduce(
    (each, message) => drop(each, message, message.sentBy === undefined ? why : MAY_HAVE_ARRIVED, at),
    step,
  );
}

function drop(before: Step, message: Message, why: string, at: number): Step {
  const { id, text } = message;
  const step = log(without(before, message), { type: "notSent", text: shortened(text), why }, at);
  const draft = { text, comments: [], revision: { writer: id, count: 0 } };
  return { ...step, notSent: [...step.notSent, { draft, why }] };
}

function setSender(step: Step, id: string, sentBy: string | undefined): Step {
  return set(step, { messages: step.session.messages.map((each) => (each.id === id ? { ...each, sentBy } : each)) });
}

function without(step: Step, { id }: Message): Step {
  return set(step, { messages: step.session.messages.filter((each) => each.id !== id) });
}

function enter(step: Step, state: State, at: number): Step {
  const fields = { state, since: at, activeAt: at, confirmedAt: undefined, trustedUntil: undefined };
  return isLate(step.session, at) ? step : set(step, fields);
}

function relist(step: Step): Step {
  return set(step, { isDismissed: undefined });
}

function confirm(step: Step, at: number): Step {
  return isLate(step.session, at) ? step : set(step, { confirmedAt: at });
}

function isLate({ since, confirmedAt = since }: Session, at: number): boolean {
  return at < confirmedAt && confirmedAt - at < LATE_MS;
}

function log(step: Step, happening: Happening, at: number): Step {
  const number = step.session.count + 1;
  const activeAt = Math.max(at, step.session.activeAt);
  return { ...set(step, { count: number, activeAt }), events: [...step.events, { ...happening, number, at }] };
}

function set(step: Step, fields: Partial<Session>): Step {
  const known = new Map<string, unknown>(Object.entries(step.session));
  const isSame = Object.entries(fields).every(([name, value]) => known.get(name) === value);
  return isSame ? step : { ...step, session: { ...step.session, ...fields } };
}

/** Agents trim a prompt, and a report holds only the start of a long one. */
function digestOf(text: string): string {
  return nameFor(text.trim().slice(0, 1_000).trim());
}
