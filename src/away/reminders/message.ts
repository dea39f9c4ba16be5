import { oneLine } from "../../base/visible-text";
import { titleWithoutArguments } from "../../decisions/approvals/titles";
import type { Item } from "../../decisions/desk/desk";
import { askerOf } from "../../decisions/desk/wording";
import { isPermission, titleOf, type Form } from "../../decisions/form";
import { staysAtDesk } from "../secret-questions";

export interface Waiting {
  agent: string;
  project: string;
  kind: "question" | "permission";
  question?: string;
}

/** What a push or a system notification says. */
export interface Message {
  title: string;
  body: string;
  decisions: Waiting[];
  /** The phone's page. It holds no credential. */
  link?: string;
}

// With these, a message stays under the 4,096 bytes past which ntfy makes it an attachment.
const MOST_LINES = 3;
const LONGEST = { name: 50, question: 200 };

export function messageFor(items: Item[], includeText: boolean, page?: URL): Message {
  const decisions = items.map(({ decision, project }): Waiting => ({
    agent: oneLine(decision.caller.label, LONGEST.name),
    project: oneLine(askerOf(decision).place || project.name, LONGEST.name),
    kind: isPermission(decision.form) ? "permission" : "question",
    question: includeText && !staysAtDesk(decision) ? oneLine(pushedTitle(decision.form), LONGEST.question) : undefined,
  }));
  const lines = [...new Set(decisions.map(lineFor))];
  const more = lines.length > MOST_LINES ? [`And ${lines.length - MOST_LINES} more.`] : [];
  const only = items.length === 1 ? items[0]?.decision : undefined;
  const query = only && !staysAtDesk(only) ? `?decision=${encodeURIComponent(only.key)}` : "";
  return {
    title: only ? "An agent is waiting" : `${items.length} decisions are waiting`,
    body: [...lines.slice(0, MOST_LINES), ...more].join("\n"),
    decisions,
    link: page && new URL(query + page.hash, page).href,
  };
}

export function testMessage(page?: URL): Message {
  return { title: "Ask User", body: "This is a test. Pushes reach you here.", decisions: [], link: page?.href };
}

/** For Slack and Linux desktops, which read these three characters as markup. */
export function withoutMarkup(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

function pushedTitle(form: Form): string {
  return form.kind === "approval" ? titleWithoutArguments(form.approval) : titleOf(form);
}

function lineFor({ agent, project, kind, question }: Waiting): string {
  const who = `${agent} in ${project}`;
  if (kind === "permission") return `${who} requests permission${question === undefined ? "." : `: ${question}`}`;
  return question === undefined ? `${who} has a question.` : `${who} asks: ${question}`;
}
