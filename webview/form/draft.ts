import { useMemo, useState } from "preact/hooks";
import { draftWithoutSecrets } from "../../src/decisions/answers/secrets";
import { titleOf, type Typed } from "../../src/decisions/form";
import type { FormScreen } from "../../src/protocol/page-content";
import { useSettling } from "../guards";
import { saveDraft } from "../host";
import { randomName } from "../random-name";
import { DraftWriter } from "./draft-writer";
import type { EditedEntry } from "./picking";

type Edited = Typed & { entries: EditedEntry[] };

/** What the form holds now, and a way to change it that also saves it. */
export function useDraft({ key, form, typed: stored, revision }: FormScreen) {
  const writer = useMemo(() => new DraftWriter<Edited>(stored, revision, randomName), [key]);
  const [, redraw] = useState(0);
  useMemo(() => writer.follow(stored, revision), [stored]);
  // A press that was meant for the form as it stood must not send what another screen has just put there.
  const isSettled = useSettling(writer.name);
  const edit = (change: Partial<Edited>) => {
    writer.change(change);
    redraw((count) => count + 1);
    const { entries } = draftWithoutSecrets(form, { ...writer.edit, images: [] });
    void saveDraft({ type: "draft", key, title: titleOf(form), edit: { ...writer.edit, entries } });
  };
  return { typed: writer.content, edit, writer, isSettled };
}
