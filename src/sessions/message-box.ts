// What the person's acts in a session's Message box do. Each can be repeated, and none drops a word.
import { nameFor } from "../base/digest";
import { commentsAsText, commentsProblem, isBlankComment, sentComments } from "../decisions/answers/comments";
import { CHANGED_ELSEWHERE, hasSeen } from "../decisions/drafts";
import type { Revision } from "../decisions/form";
import { formatCount, isLongerThan, LIMITS } from "../decisions/limits";
import { unchanged, type Step } from "./lifecycle";
import { BLANK_MESSAGE, hasEnded, SESSION_LIMITS, whyNoMessages, type MessageDraft, type Session } from "./session";

/** All that one writer's Message box holds now. */
export interface MessageEdit extends MessageDraft {
  revision: Revision;
  /** The revision that the box showed when this writer began. */
  base?: Revision;
}

const WRITERS_REMEMBERED = 50;

/** The edit becomes the draft, or else Not sent. */
export function write(session: Session, edit: MessageEdit): Step {
  const { base: _, ...draft } = edit;
  if (includes(session.draft.revision, edit.revision) || wasSent(session, edit)) return unchanged(session);
  const why = hasEnded(session) ? whyNoMessages(session) : !mayReplace(session, edit) && CHANGED_ELSEWHERE;
  return why ? { ...unchanged(session), notSent: [{ draft, why }] } : unchanged({ ...session, draft });
}

/** Queues the edit as a message. `commented` is the text that its comments are on. It throws words for the person. */
export function send(session: Session, edit: MessageEdit, commented: string | undefined): Step {
  if (wasSent(session, edit)) return unchanged(session);
  const { revision } = edit;
  const comments = edit.comments.filter((comment) => !isBlankComment(comment));
  const quoted = commentsAsText(sentComments(commented, comments));
  const text = [edit.text.trim() === "" ? undefined : edit.text, quoted].filter(Boolean).join("\n\n");
  const problem = problemWith(session, text) ?? commentsProblem(commented, comments);
  if (problem !== undefined) throw new Error(problem);

  const id = nameFor(session.key, revision.writer, String(revision.count)).slice(0, 24);
  const others = session.sent.filter(({ writer }) => writer !== revision.writer);
  const hasTypedOn = includes(session.draft.revision, { ...revision, count: revision.count + 1 });
  return unchanged({
    ...session,
    messages: [...session.messages, { id, text }],
    sent: [...others, revision].slice(-WRITERS_REMEMBERED),
    // What was typed meanwhile, here or on another screen, is not part of this message, and stays.
    draft: mayReplace(session, edit) && !hasTypedOn ? { ...BLANK_MESSAGE, revision } : session.draft,
  });
}

/** Moves a queued message back into the box. */
export function takeBack(session: Session, id: string): Step {
  const message = session.messages.find((each) => each.id === id);
  const revision = { writer: `taken back ${id}`, count: 0 };
  if (includes(session.draft.revision, revision)) return unchanged(session);
  if (!message || message.sentBy !== undefined) throw new Error("Too late: that message is no longer queued.");
  const messages = session.messages.filter((each) => each !== message);
  return append({ ...session, messages }, message.text, revision);
}

export function append(session: Session, added: string, revision: Revision): Step {
  const { draft } = session;
  if (hasEnded(session)) throw new Error(whyNoMessages(session));
  if (includes(draft.revision, revision)) return unchanged(session);
  const text = [draft.text, added].filter(Boolean).join("\n\n");
  return unchanged({ ...session, draft: { ...draft, text, revision } });
}

function problemWith(session: Session, text: string): string | undefined {
  if (text === "") return "Type a message first.";
  if (isLongerThan(text, LIMITS.typedText))
    return `A message can have at most ${formatCount(LIMITS.typedText)} characters.`;
  if (session.messages.length >= SESSION_LIMITS.queued)
    return `At most ${SESSION_LIMITS.queued} messages can wait for one agent.`;
  return whyNoMessages(session);
}

function wasSent({ sent }: Session, { revision }: MessageEdit): boolean {
  return sent.some((each) => includes(each, revision));
}

/** Whether `known` is that revision, or a later one by the same writer. */
function includes(known: Revision | undefined, { writer, count }: Revision): boolean {
  return known?.writer === writer && known.count >= count;
}

function mayReplace({ draft }: Session, edit: MessageEdit): boolean {
  return (draft.text === "" && draft.comments.length === 0) || hasSeen(edit, draft);
}
