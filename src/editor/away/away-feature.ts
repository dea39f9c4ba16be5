import type * as vscode from "vscode";
import type { Away } from "../../away/away";
import { askUserHome } from "../../base/home";
import type { Log } from "../../base/log";
import type { WindowHost } from "../../windows/window-host";
import { reportFailure } from "../report";

/** What the rest of the extension knows of reaching a person who is away. Nothing of it runs during activation. */
export class AwayFeature {
  #away: Promise<Away> | undefined;

  constructor(
    window: WindowHost,
    private readonly context: vscode.ExtensionContext,
    log: Log,
  ) {
    const first = window.onReviewed(() => {
      if (!window.neighbourhood?.isSteward) return;
      first.dispose();
      this.#away = import("./start").then(({ startAway }) => startAway(context, { window, log, home: askUserHome() }));
      reportFailure(this.#away);
    });
  }

  readonly commands = {
    "askUser.pairPhone": async () => (await import("./away-commands")).showPairPanel(this.context),
    "askUser.revokeDevice": async () => (await import("./away-commands")).revokeDevices(this.context),
    "askUser.sendTestPush": async () => (await import("./away-commands")).sendTestPush(this.context),
    "askUser.setPushToken": async () => (await import("./away-commands")).setPushToken(this.context),
  };

  async dispose(): Promise<void> {
    await (await this.#away)?.stop();
  }
}
