import { basename } from "node:path";
import type { Entry } from "../../decisions/form";
import type { Inbox } from "../../decisions/inbox";
import { SCRIPT_CLIENT, type Decision, type FinalDecision } from "../../decisions/lifecycle";
import type { FormScreen, Heading, RecordScreen, ShownContext, Status } from "../../protocol/page-messages";
import type { Page } from "./page";
import { queueOf } from "./queue";
import { sessionTags } from "../../page/session-tags";

export async function formScreen(decision: Decision, entries: Entry[]): Promise<FormScreen> {
  const { context: _, ...form } = decision.form;
  const { pid, client, transient } = decision.caller;
  return {
    kind: "form",
    ...headingOf(decision),
    form,
    entries,
    context: await contextOf(decision),
    hasChat: pid !== undefined && client !== SCRIPT_CLIENT,
    takesImages: !transient && !form.change,
  };
}

export function statusOf(inbox: Inbox, decision: Decision, page: Page): Status {
  const queue = queueOf(inbox);
  return {
    position: queue.findIndex(({ key }) => key === decision.key) + 1,
    total: queue.length,
    isWaitedFor: inbox.isWaitedFor(decision.key),
    session: sessionTags(inbox.open()).get(decision.caller.id),
    images: page.shown(inbox.draftOf(decision).images),
  };
}

export async function recordScreen(decision: FinalDecision, page: Page, detailed: boolean): Promise<RecordScreen> {
  return {
    kind: "record",
    ...headingOf(decision),
    decision: { ...decision, form: { ...decision.form, context: undefined } },
    context: detailed ? await contextOf(decision) : undefined,
    images: page.shown(decision.status === "answered" ? decision.images : []),
    detailed,
  };
}

function headingOf({ key, caller, createdAt }: Decision): Heading {
  return { key, agent: caller.label, folder: basename(caller.folder), askedAt: createdAt };
}

async function contextOf({ form: { context: source } }: Decision): Promise<ShownContext | undefined> {
  return source === undefined
    ? undefined
    : { source, html: (await import("../../page/context/markdown")).renderContext(source) };
}
