import * as vscode from "vscode";
import { RunLog } from "../../codex/runs/run-log";
import { age } from "../../base/visible-text";
import type { Runs } from "../../decisions/runs";
import type { WindowClient } from "../../hub/client/window-client";
import { asLabel } from "../plain-text";
import { reportFailure } from "../report";
import { showTranscript } from "./transcript";

interface Row extends vscode.QuickPickItem {
  act?(): unknown;
}

export function runLogOf({ project, runs, desk }: WindowClient): RunLog {
  return new RunLog({ path: project.path, runs, allRuns: () => desk.runs() });
}

/** Shows what is running in the status bar, where it covers nothing. */
export function showRunStatus(runs: Runs): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("codexRuns", vscode.StatusBarAlignment.Left);
  item.name = "Codex Runs";
  item.command = "askUser.showCodexRuns";
  item.tooltip = "Follow or stop a Codex run";
  const update = () => {
    const [first, ...others] = runs.all();
    if (!first) return item.hide();
    item.text = `$(sync~spin) Codex: ${others.length > 0 ? `${others.length + 1} runs` : first.doing}`;
    item.show();
  };
  update();
  return vscode.Disposable.from(item, runs.onChange(update));
}

/** Lists the runs, each with its transcript. Stop has a row of its own, which a keyboard reaches as easily. */
export async function showRuns(window: WindowClient): Promise<void> {
  const log = runLogOf(window);
  const pick = vscode.window.createQuickPick<Row>();
  const heading = (label: string): Row => ({ label, kind: vscode.QuickPickItemKind.Separator });
  const since = (time: number) => age(Date.now() - time);

  const fill = async () => {
    const earlier = (await log.recent()).filter(({ id }) => !log.isRunning(id));
    const running = window.runs.all().toReversed();
    const active = pick.activeItems[0]?.label;
    pick.placeholder =
      running.length + earlier.length > 0 ? "Pick a run to read its transcript" : "Codex has not run here yet";
    pick.items = [
      ...running.flatMap(({ id, title, doing, startedAt, transcript }): Row[] => [
        heading("Running"),
        {
          label: `$(sync~spin) ${asLabel(title)}`,
          description: `${doing}, started ${since(startedAt)}`,
          act: () => showTranscript(transcript),
        },
        { label: `$(debug-stop) Stop “${asLabel(title)}”`, act: () => window.runs.stop(id) },
      ]),
      heading("Earlier"),
      ...earlier.map((record) => ({
        label: `$(history) ${asLabel(record.title)}`,
        description: `${record.ending ?? "cut off"}, ${since(record.startedAt)}`,
        act: () => showTranscript(log.transcriptOf(record)),
      })),
    ];
    // A run that moves on must not put another run's Stop under the person's finger.
    const same = pick.items.filter(({ label }) => label === active).slice(0, 1);
    if (same.length > 0) pick.activeItems = same;
  };
  await fill();

  const changes = window.runs.onChange(() => reportFailure(fill()));
  pick.title = "Codex Runs";
  pick.onDidHide(() => vscode.Disposable.from(changes, pick).dispose());
  pick.onDidAccept(() => {
    const [row] = pick.selectedItems;
    pick.hide();
    reportFailure(Promise.resolve(row?.act?.()));
  });
  pick.show();
}
