import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { promisify } from "node:util";
import { hasCode } from "../../base/errors";
import { withoutMarkup, type Message } from "./message";

// The editor has no call for a sound or a system notification, so these are the system's own programs.
// A message reaches them as an argument or a variable, and never as part of a script.

export interface Program {
  command: string;
  args: string[];
  env?: Record<string, string>;
}

const powerShell = (script: string, env?: Program["env"]): Program => ({
  command: "powershell.exe",
  args: ["-NoProfile", "-NonInteractive", "-Command", script],
  env,
});

// Windows shows a toast only in the name of an installed program.
const TOAST = [
  "$ErrorActionPreference = 'Stop'",
  "$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]",
  "$toast = $manager::GetTemplateContent([Windows.UI.Notifications.ToastTemplateType]::ToastText02)",
  "$lines = $toast.GetElementsByTagName('text')",
  "$lines.Item(0).InnerText = $env:ASK_USER_TITLE",
  "$lines.Item(1).InnerText = $env:ASK_USER_BODY",
  String.raw`$notifier = $manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')`,
  "$notifier.Show([Windows.UI.Notifications.ToastNotification]::new($toast))",
].join("; ");

export function soundProgram(platform = process.platform): Program {
  if (platform === "darwin") return { command: "afplay", args: ["/System/Library/Sounds/Glass.aiff"] };
  if (platform === "win32") return powerShell("[System.Media.SystemSounds]::Asterisk.Play(); Start-Sleep 2");
  return { command: "canberra-gtk-play", args: ["--id", "message-new-instant"] };
}

export function notificationProgram({ title, body }: Message, platform = process.platform): Program {
  if (platform === "win32") return powerShell(TOAST, { ASK_USER_TITLE: title, ASK_USER_BODY: body });
  if (platform === "darwin") {
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return { command: "osascript", args: [...script.flatMap((line) => ["-e", line]), "--", title, body] };
  }
  // notify-send reads backslash escapes in the body.
  const text = withoutMarkup(body).replaceAll("\\", "\\\\");
  return { command: "notify-send", args: ["--app-name", "Ask User", "--", title, text] };
}

export async function runProgram({ command, args, env }: Program): Promise<void> {
  // Windows looks for a program in the working folder first, which must not be a project.
  const options = { cwd: homedir(), env: { ...process.env, ...env }, timeout: 20_000, windowsHide: true };
  await promisify(execFile)(command, args, options).catch((error: unknown) => {
    const what = hasCode(error, "ENOENT") ? "is not installed" : "failed";
    throw new Error(`${command} ${what} on the machine where Ask User runs. In a remote window, use pushes.`);
  });
}
