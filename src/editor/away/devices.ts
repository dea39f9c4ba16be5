import * as vscode from "vscode";
import { Pairings } from "../../away/phone/pairings";
import { age } from "../../base/visible-text";
import { asLabel } from "../plain-text";
import { inform, offer } from "../report";
import { phoneFolder } from "./away-settings";

export async function revokeDevices(context: vscode.ExtensionContext): Promise<void> {
  const pairings = new Pairings(phoneFolder(context));
  const rows = pairings.devices().map((device) => ({
    device,
    label: asLabel(device.name),
    description: `paired ${age(Date.now() - device.pairedAt)}`,
  }));
  if (rows.length === 0)
    return offer("No device is paired.", "Pair a Phone", () => vscode.commands.executeCommand("askUser.pairPhone"));
  const picked = await vscode.window.showQuickPick(rows, { placeHolder: "Choose the device to shut out" });
  if (!picked) return;
  await pairings.revoke(picked.device.id);
  inform(`${picked.device.name} is no longer paired.`);
}
