import { decode } from "../../src/base/versioned";
import { Journal } from "../../src/storage/journal";
import { Mirror } from "../../src/storage/mirror";
import { decisionRecord } from "../../src/storage/records";
import { DECISION_VERSION } from "../../src/storage/versions";
import { createInbox } from "./inbox";
import { memento } from "./window";

/** An inbox on a real journal. As in the editor, workspace state is offered to it, and then follows it. */
export async function openJournal(path, { state = memento(), historyLimit, assertOwner = () => {} } = {}) {
  const warnings = [];
  const journal = new Journal(path, { assertOwner, warn: (text) => warnings.push(text) }, historyLimit);
  const [rig, mirror] = [createInbox(journal), new Mirror(state)];
  const { inbox } = rig;
  await inbox.load();
  await inbox.restore(mirror.records().map((json) => decode(DECISION_VERSION, decisionRecord, json)));
  inbox.onChange(() => mirror.update(inbox.all().map((decision) => ({ decision, draft: inbox.draftOf(decision) }))));
  return { ...rig, journal, path, state, warnings };
}
