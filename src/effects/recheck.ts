import { allows, type Approval } from "../decisions/approvals/approval";
import type { Answer, Form } from "../decisions/form";

const CHANGED =
  "Something on disk changed after you were asked, so nothing was allowed. This is what would happen now.";

/**
 * Asks for a request until what the person allows is what would happen. A card can wait for an hour, and meanwhile a
 * file may appear or gain a match. So `describe` looks again after an allow, and if it sees something else, that is
 * asked in turn.
 */
export async function askUntilUnchanged<Reply extends { status: string; answers?: Answer[] } | undefined>(
  describe: () => Promise<Form>,
  ask: (form: Form) => Promise<Reply>,
): Promise<Reply> {
  let form = await describe();
  let reply = await ask(form);
  while (form.kind === "approval" && allows(form.approval, reply?.answers)) {
    const allowed = effectOf(form.approval);
    form = await describe();
    if (form.kind === "approval" && effectOf(form.approval) === allowed) break;
    reply = await ask(markedAsChanged(form));
  }
  return reply;
}

function markedAsChanged(form: Form): Form {
  if (form.kind !== "approval") return form;
  const { marks, notes } = form.approval;
  return { ...form, approval: { ...form.approval, marks: ["changed", ...marks], notes: [CHANGED, ...notes] } };
}

/** Without line numbers, which an edit elsewhere in the file moves. */
function effectOf({ action, arguments: others, folder }: Approval): string {
  return JSON.stringify([action, others, folder], (name, value: unknown) =>
    name === "diff" && typeof value === "string" ? value.replace(/^@@ .*/gm, "@@") : value,
  );
}
