import type { Edit } from "./config-files";
import { launcherCommand } from "./server-entry";

/** Every file that is wholly ours says this. A file of the same name without it is the user's own, and is left alone. */
const OUR_MARK = "Installed by Ask User.";

/** Writes a file that is wholly ours, or without `text` removes it, and then also all of `ownFolder`. */
export function ownFile(path: string, text: string | undefined, ownFolder?: string): Edit {
  const change = (old: string) => (old === "" || old.includes(OUR_MARK) ? (text ?? "") : old);
  return { path, isOurs: true, ownFolder, change };
}

/** Brings such a file up to date, if it is there. */
export function refreshed(path: string, text: string): Edit {
  return { path, isOurs: true, change: (old) => (old.includes(OUR_MARK) ? text : old) };
}

/** A plugin's source, with the command that starts its link in place of `["ask-user", "link", AGENT]`. */
export function withLinkCommand(source: string, home: string): string {
  return source.replace(/\["ask-user", "link", "(\w+)"\]/, (_, agent: string) => {
    const { command, args } = launcherCommand(home, ["link", agent]);
    return JSON.stringify([command, ...args]);
  });
}
