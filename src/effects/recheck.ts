import { allows, type Approval } from "../decisions/approvals/approval";
import type { Answer, Form } from "../decisions/form";

const CHANGED =
  "Something on disk changed after you were asked, so nothing was allowed. This is what would happen now.";

/**
 * Asks for a request until what the person allows is what would happen. A card can wait for an hour, and meanwhile a
 * file may appear or gain a match. So `describe` looks again after an allow, and if it sees something else, that is
 * asked in turn. Resolves with nothing once the request cannot be described.
 */
export async function askUntilUnchanged<Reply extends { status: string; answers?: Answer[] } | undefined>(
  describe: () => Promise<Form | undefined>,
  ask: (form: Form) => Promise<Reply>,
): Promise<Reply | undefined> {
  let form = await describe();
  for (let shown = form; form && shown;) {
    const reply = await ask(shown);
    if (form.kind !== "approval" || !allows(form.approval, reply?.answers)) return reply;
    const before = effectOf(form.approval);
    form = await describe();
    if (form?.kind !== "approval") return undefined;
    const { approval } = form;
    if (effectOf(approval) === before) return reply;
    shown = {
      ...form,
      approval: { ...approval, marks: ["changed", ...approval.marks], notes: [CHANGED, ...approval.notes] },
    };
  }
  return undefined;
}

/** Without line numbers, which an edit elsewhere in the file moves. */
function effectOf({ action, arguments: others, folder }: Approval): string {
  return JSON.stringify([action, others, folder], (name, value: unknown) =>
    name === "diff" && typeof value === "string" ? value.replace(/^@@ .*/gm, "@@") : value,
  );
}
