import { useState } from "preact/hooks";
import type { Typed } from "../../src/decisions/form";
import type { FormScreen } from "../../src/protocol/page-messages";
import { send } from "../host";
import type { EditedEntry } from "./picking";

type Edited = Typed & { entries: EditedEntry[] };

/** What the form holds now, and a way to change it that also saves it. */
export function useDraft({ key, typed: stored }: FormScreen): [Edited, (change: Partial<Edited>) => void] {
  // Edits count only over the draft on which they were made. One that comes from elsewhere takes their place.
  const [edits, setEdits] = useState<{ over: Typed; typed: Edited }>();
  const typed = edits?.over === stored ? edits.typed : stored;
  const edit = (change: Partial<Edited>) => {
    setEdits({ over: stored, typed: { ...typed, ...change } });
    send({ type: "draft", key, typed: { ...typed, ...change } });
  };
  return [typed, edit];
}
