import { oneLine } from "../base/visible-text";

/** For a quick pick or the status bar, which would draw `$(name)` as an icon. */
export function asLabel(text: string, maxLength = 200): string {
  return oneLine(text, maxLength).replaceAll("$(", "\\$(");
}

/** For a notification, which would turn `[text](command:…)` into a link. A hair space keeps it text. */
export function asNotification(text: string, maxLength = 600): string {
  return oneLine(text, maxLength).replaceAll("](", "]\u200A(");
}
