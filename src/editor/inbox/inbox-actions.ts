import type { Desk, Item } from "../../decisions/desk/desk";
import { isOpen } from "../../decisions/lifecycle";
import type { Run } from "../../decisions/runs";
import type { WindowClient } from "../../hub/client/window-client";
import type { Views } from "../form/views";

/** What the inbox view, the palette and the notifications work with. */
export interface InboxParts {
  desk: Desk;
  window: WindowClient;
  views: Views;
  showTranscript(this: void, run: Run): Promise<unknown>;
}

/** An open decision in the form, and an ended one as its record. A notice is then read, and so leaves the desk. */
export async function openItem({ desk, views }: InboxParts, item: Item): Promise<void> {
  const latest = desk.item(item.decision.key) ?? item;
  const { key, status } = latest.decision;
  await (isOpen(latest.decision) ? views.open(key) : views.showRecord(latest));
  if (status === "notice") await desk.act({ type: "archive", key });
}
