import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { publicAddressIfValid } from "../../away/address";
import { testMessage } from "../../away/reminders/message";
import { push, targetsOf, urlOf, type Target } from "../../away/reminders/push";
import { messageOf } from "../../base/errors";
import { inform, showError } from "../report";
import { askForAddress } from "./ask-for-address";
import { awaySettings, tokenKey } from "./away-settings";

export async function sendTestPush({ secrets }: vscode.ExtensionContext): Promise<void> {
  const targets = await targetsOrNewTopic();
  const message = testMessage(publicAddressIfValid(awaySettings().publicUrl));
  const send = async (target: Target) => {
    try {
      await push(target, message, { tokenOf: (origin) => secrets.get(tokenKey(origin)) });
      inform(`${urlOf(target).host} accepted the test push.`);
    } catch (error) {
      showError(new Error(`The test push was not sent. ${messageOf(error)}`));
    }
  };
  await vscode.window.withProgress({ location: vscode.ProgressLocation.Window, title: "Sending a test push" }, () =>
    Promise.all(targets.map(send)),
  );
}

export async function setPushToken({ secrets }: vscode.ExtensionContext): Promise<void> {
  const origins = [...new Set((await targetsOrNewTopic()).map((target) => urlOf(target).origin))];
  const origin = origins.length > 1 ? await vscode.window.showQuickPick(origins, { title: "Push Token" }) : origins[0];
  if (origin === undefined) return;
  const bare = (typed: string) => typed.trim().replace(/^Bearer\s+/i, "");
  const typed = await vscode.window.showInputBox({
    title: `Push Token for ${origin}`,
    prompt: "It is kept in the editor's secret storage, and sent only to this server. Leave it empty to remove it.",
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) => (/^[!-~]*$/.test(bare(text)) ? undefined : "A token has no spaces or accented letters."),
  });
  if (typed === undefined) return;
  await (bare(typed) ? secrets.store(tokenKey(origin), bare(typed)) : secrets.delete(tokenKey(origin)));
  inform(`The token for ${origin} is ${bare(typed) ? "saved" : "removed"}.`);
}

async function targetsOrNewTopic(): Promise<Target[]> {
  if (targetsOf(awaySettings()).length === 0) {
    await askForAddress("away.ntfyUrl", (address) => urlOf({ kind: "ntfy", address }), {
      title: "Where Should Pushes Go?",
      prompt: "Subscribe to this topic in the ntfy app first, or give your own. Whoever knows its name can read it.",
      value: `https://ntfy.sh/ask-user-${randomBytes(8).toString("hex")}`,
    });
  }
  return targetsOf(awaySettings());
}
