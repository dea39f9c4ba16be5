import type { LocalItem } from "../decisions/desk/local-desk";
import { settledAt, type Decision } from "../decisions/lifecycle";
import type { NotSent } from "../decisions/not-sent";
import type { ChannelToClient, ProjectInfo, Update } from "../protocol/hub-messages";
import type { Session } from "../sessions/session";
import type { HubState } from "./hub-state";

/** Keeps one window's copy of the desk up to date, by sending what differs from what that window was last sent. */
export class Feed {
  readonly #sentProjects = new Set<ProjectInfo>();
  #sentItems = new Map<string, LocalItem>();
  #sentNotSent = new Map<string, NotSent>();
  #sentSessions = new Map<string, Session>();
  #sentPause: number | undefined;
  #haveWindowsChanged = true;
  #due: NodeJS.Immediate | undefined;

  /** `ended` starts as the decisions that the window still shows, but that have gone to history. */
  constructor(
    private readonly parts: Omit<HubState, "sessions"> & { channel: ChannelToClient },
    private readonly ended: Decision[],
  ) {
    const { projects, windows, pause, channel } = parts;
    const flushSoon = () => (this.#due ??= setImmediate(() => this.flush()));
    const subscriptions = [
      projects.desk.onChange(flushSoon),
      projects.onSessionChange(flushSoon),
      pause.onChange(flushSoon),
      projects.desk.onSaved((decision) => {
        if (settledAt(decision) !== undefined && this.#sentItems.has(decision.key)) ended.push(decision);
      }),
      windows.onChange(() => {
        this.#haveWindowsChanged = true;
        flushSoon();
      }),
    ];
    channel.socket.on("drain", flushSoon);
    void channel.closed.then(() => subscriptions.forEach((subscription) => subscription.dispose()));
    this.flush();
  }

  flush(): void {
    clearImmediate(this.#due);
    this.#due = undefined;
    const { channel } = this.parts;
    // Nothing piles up for a frozen window. Once it reads again, it gets the difference in one update.
    if (channel.socket.writableNeedDrain) return;
    const update = this.#takeUpdate();
    const isEmpty = Object.values(update).every((part) =>
      Array.isArray(part) ? part.length === 0 : part === undefined,
    );
    // A window that could not take an update connects anew, and so gets everything.
    if (!isEmpty) channel.request("update", update).catch(() => channel.close());
  }

  #takeUpdate(): Update {
    const [before, items] = [this.#sentItems, this.parts.projects.desk.items()];
    const windows = this.#haveWindowsChanged ? this.parts.windows.infos() : undefined;
    const projects = this.parts.projects.all().flatMap(({ info }) => (this.#sentProjects.has(info) ? [] : info));
    this.#sentItems = new Map(items.map((item) => [item.decision.key, item]));
    const [keptBefore, kept] = [this.#sentNotSent, this.parts.projects.desk.notSent()];
    this.#sentNotSent = new Map(kept.map((entry) => [entry.id, entry]));
    const sessionsBefore = this.#sentSessions;
    const sessions = this.parts.projects
      .all()
      .flatMap(({ sessions: book, workspace }) => book.all().map((session) => ({ session, workspace })));
    this.#sentSessions = new Map(sessions.map(({ session }) => [session.key, session]));
    const pausedUntil = this.parts.pause.until === this.#sentPause ? undefined : this.parts.pause.until;
    this.#sentPause = this.parts.pause.until;
    this.#haveWindowsChanged = false;
    for (const project of projects) this.#sentProjects.add(project);
    return {
      windows,
      projects,
      changed: items.flatMap((item) => changeOf(item, before.get(item.decision.key))),
      ended: this.ended.splice(0),
      notSent: kept.filter((entry) => entry !== keptBefore.get(entry.id)),
      sessions: sessions.filter(({ session }) => session !== sessionsBefore.get(session.key)),
      pausedUntil,
      removed: [...before.keys(), ...keptBefore.keys(), ...sessionsBefore.keys()].filter((key) =>
        [this.#sentItems, this.#sentNotSent, this.#sentSessions].every((sent) => !sent.has(key)),
      ),
    };
  }
}

function changeOf(item: LocalItem, sent: LocalItem | undefined): Update["changed"] {
  const { workspace, isWaitedFor, isUnsaved } = item;
  const decision = item.decision === sent?.decision ? undefined : item.decision;
  const draft = item.draft === sent?.draft ? undefined : item.draft;
  const isSame = !decision && !draft && isWaitedFor === sent?.isWaitedFor && isUnsaved === sent.isUnsaved;
  return isSame ? [] : [{ key: item.decision.key, workspace, isWaitedFor, isUnsaved, decision, draft }];
}
