import type { Ref } from "preact";
import { useRef } from "preact/hooks";
import { plural, visible } from "../../src/base/visible-text";
import type { RowAction, SessionStatus } from "../../src/protocol/page-content";
import { KEY_NAMES } from "../form/keys";
import { useSettling } from "../guards";
import { send } from "../host";
import type { TextControl } from "../toolkit";
import type { useMessageDraft } from "./message-draft";

interface Props {
  sessionKey: string;
  status: SessionStatus;
  draft: ReturnType<typeof useMessageDraft>;
  field: Ref<TextControl>;
}

export function MessageBox({ sessionKey: key, status: { whyNoMessages, actions }, draft, field }: Props) {
  const { text, comments } = draft.message;
  // Once it is there the field stays, because the person may be typing in it when the agent goes.
  const hasField = useRef(false);
  hasField.current ||= whyNoMessages === undefined || text !== "";
  // Stop appears right after Send, and Dismiss in its stead, where a second press may land.
  const isSettled = useSettling(actions.join());
  const act = (action: RowAction) => () => isSettled() && send({ type: "row", key, action });
  return (
    <div class="message-box">
      {hasField.current && (
        <vscode-text-area
          ref={field}
          class="answer rows-2"
          rows={2}
          value={text}
          onInput={(event) => draft.edit({ text: event.currentTarget.value })}
        >
          Message
        </vscode-text-area>
      )}
      {whyNoMessages !== undefined && <p class="hint no-messages">{visible(whyNoMessages)}</p>}
      <div class="actions">
        {hasField.current && (
          <vscode-button title={KEY_NAMES.submit} disabled={whyNoMessages !== undefined} onClick={draft.send}>
            Send
          </vscode-button>
        )}
        {actions.includes("stop") && (
          <vscode-button appearance="secondary" title="Stop this turn" onClick={act("stop")}>
            Stop
          </vscode-button>
        )}
        {comments.length > 0 && <span class="hint">with {plural(comments.length, "comment")}</span>}
        {actions.includes("dismiss") && text === "" && comments.length === 0 && (
          <button class="link" title="Take it off the list until its agent does something new" onClick={act("dismiss")}>
            Dismiss
          </button>
        )}
      </div>
    </div>
  );
}
