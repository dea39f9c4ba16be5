import { join } from "node:path";
import type { HookSession, Terminal } from "../../../bridge/hooks/hook-session";
import { parseRequest } from "../../../decisions/requests/request";
import { jsonConfig } from "../../../setup/formats/json-config";
import { isHookOn } from "../../../setup/hook-entries";
import { claudeFolder } from "../client";
import { QUESTION_HOOK } from "../hook-entries";
import { questionsInput, replyTo, requestFor } from "../questions";

/** Claude Code's own questions come as a permission request, whose allow carries the answers. */
export async function askQuestions(
  sent: unknown,
  session: HookSession,
  terminal: Terminal,
): Promise<object | undefined> {
  // That hook has had its turn, so the person has chosen the terminal.
  if (isHookOn(QUESTION_HOOK, await jsonConfig(join(claudeFolder(process.env), "settings.json")).read()))
    return undefined;
  const input = questionsInput.parse(sent);
  const receipt = await session.show({ ...parseRequest(requestFor(input)).form, prompt: "question" }, terminal);
  const reply = receipt && replyTo(input, receipt);
  return reply && ("refusal" in reply ? { behavior: "deny", message: reply.refusal } : { behavior: "allow", ...reply });
}
