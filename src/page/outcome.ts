import { messageOf } from "../base/errors";
import { Unconfirmed } from "../decisions/desk/desk";
import { DONE, type Outcome } from "../protocol/page-messages";

/** What to tell a page of the work that it asked for. */
export async function outcomeOfWork(work: () => unknown): Promise<Outcome> {
  try {
    await work();
    return DONE;
  } catch (error) {
    return { status: error instanceof Unconfirmed ? "unknown" : "failed", reason: messageOf(error) };
  }
}
