import type { Item } from "../../decisions/desk/desk";
import { isOpen } from "../../decisions/lifecycle";
import type { Run } from "../../decisions/runs";
import type { WindowClient } from "../../hub/client/window-client";
import type { InboxDesk } from "../../page/inbox-desk";
import type { Views } from "../form/views";

/** What the inbox view, the palette and the notifications work with. */
export interface InboxParts {
  desk: InboxDesk;
  window: WindowClient;
  views: Views;
  showTranscript(this: void, run: Run): Promise<unknown>;
}

/** An open decision in the form, and an ended one as its record. */
export async function openItem({ desk, views }: InboxParts, item: Item): Promise<void> {
  const latest = desk.item(item.decision.key) ?? item;
  await (isOpen(latest.decision) ? views.open(latest.decision.key) : views.showRecord(latest));
}
