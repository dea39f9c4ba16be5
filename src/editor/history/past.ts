import { SHELVES, type Archive, type Past } from "../../decisions/desk/archive";
import type { Desk } from "../../decisions/desk/desk";
import { isOpen, isRoutine } from "../../decisions/lifecycle";

export interface PastParts {
  desk: Desk;
  archive: Archive;
}

/** Every decision that has ended, the uncollected ones first. */
export async function* pastDecisions({ desk, archive }: PastParts, shelves = SHELVES): AsyncGenerator<Past> {
  for (const { decision, project } of desk.items().reverse()) {
    if (isOpen(decision) || !shelves.includes(isRoutine(decision) ? "routine" : "history")) continue;
    // Its owner moves it to history, where any window may delete it.
    const remove = async () => {
      await desk.act({ type: "archive", key: decision.key });
      for await (const past of archive.newestFirst()) if (past.decision.key === decision.key) return past.delete();
    };
    yield { decision, project, delete: remove };
  }
  yield* archive.newestFirst(shelves);
}
