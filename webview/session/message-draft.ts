import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Revision } from "../../src/decisions/form";
import type { SessionScreen } from "../../src/protocol/page-content";
import { useSettling } from "../guards";
import { perform, saveDraft } from "../host";
import { randomName } from "../random-name";
import { current, update } from "../state";
import { MessageWriter, type Message } from "./message-writer";

/** What the Message box holds now, a way to change it that also saves it, and a way to send it. */
export function useMessageDraft({ key, draft, status }: SessionScreen) {
  const writer = useMemo(() => new MessageWriter(draft, draft.revision, randomName), []);
  const [, redraw] = useState(0);
  useMemo(() => writer.follow(draft, draft.revision), [draft]);
  // A press that was meant for the box as it stood must not send what another screen has just put there.
  const isSettled = useSettling(writer.name);

  const save = () => {
    redraw((count) => count + 1);
    void saveDraft({ type: "messageDraft", key, edit: writer.edit });
  };
  const confirm = (sent: Revision[]) => {
    if (!writer.confirm(sent)) return;
    update({ problem: undefined });
    save();
  };
  useLayoutEffect(() => confirm(status.sent), [status.sent]);

  const edit = (change: Partial<Message>) => {
    writer.change(change);
    save();
  };
  const send = async () => {
    const { text, comments } = writer.content;
    if (!isSettled() || current().sending.includes(key) || (text.trim() === "" && comments.length === 0)) return;
    const sent = writer.send();
    if (await perform({ type: "sendMessage", key, edit: sent })) confirm([sent.revision]);
  };
  return { message: writer.content, edit, send: () => void send() };
}
