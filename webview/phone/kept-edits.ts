import { unlessItFails } from "../../src/base/errors";
import type { DraftRequest } from "../../src/protocol/page-messages";

const PREFIX = `ask-user edit ${location.pathname} `;

const nameOf = ({ edit }: DraftRequest) => PREFIX + edit.revision.writer;
const names = () => Object.keys(localStorage).filter((name) => name.startsWith(PREFIX));
const read = (name: string): DraftRequest | null => JSON.parse(localStorage.getItem(name) ?? "null");

/** What was typed and has not reached the editor. It outlasts the tab, and each writer has an item of its own. */
export const keptEdits = {
  load: (): DraftRequest[] => names().flatMap((name) => read(name) ?? []),
  /** With a full storage the edit is still in memory, and is sent from there. */
  keep: (request: DraftRequest) => unlessItFails(() => localStorage.setItem(nameOf(request), JSON.stringify(request))),
  drop(request: DraftRequest): void {
    if (read(nameOf(request))?.edit.revision.count === request.edit.revision.count)
      localStorage.removeItem(nameOf(request));
  },
};
