import * as vscode from "vscode";
import { messageOf } from "../../base/errors";

/** Lets the person type an address into one of their own settings. `read` throws the reason why one will not do. */
export async function askForAddress(
  setting: string,
  read: (typed: string) => URL,
  box: Pick<vscode.InputBoxOptions, "title" | "prompt" | "value" | "placeHolder">,
): Promise<void> {
  const validateInput = (text: string) => {
    try {
      if (text.trim()) read(text);
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  const typed = await vscode.window.showInputBox({ ...box, ignoreFocusOut: true, validateInput });
  if (typed !== undefined)
    await vscode.workspace.getConfiguration("askUser").update(setting, typed.trim() || undefined, true);
}
