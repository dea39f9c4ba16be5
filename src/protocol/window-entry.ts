// What windows leave in the registry. Checked by hand, because loading zod would take longer than all of activation.

/** Bridges of every release read this, and skip another version. Add optional fields, and do not raise it. */
export const ENTRY_VERSION = 1;

/** How long a window that has just closed is taken to be reloading. */
export const RELOAD_MS = 20_000;
/** How long a window may take to reply before its extension host counts as having lost it. */
export const SILENT_AFTER_MS = 20_000;

/** Says which window hosts a workspace. It holds no question and no answer. */
export interface WindowEntry {
  id: string;
  workspace: string;
  name: string;
  /** Real paths. A caretaker has none, so that no new question goes to it. */
  folders: string[];
  /** The folder or workspace file, for opening it from another window. */
  uri?: string;
  pid: number;
  pidSpace?: string;
  socket: string;
  /** These two give an order. Each is later than any before it, whatever the clock says. */
  claimedAt: number;
  focusedAt: number;
  /** Set when the window closed or stopped responding, or when its process was first found dead. */
  closedAt?: number;
  open: number;
  /** The newest pending decision, for windows that cannot link to this one. */
  latest?: { askedAt: number; agent: string };
  /** The id of its `Member`. Release 1 has none. */
  member?: string;
  isCaretaker?: boolean;
  /** A takeover would end work that is running. */
  hasRuns?: boolean;
}

export const MEMBER_VERSION = 1;

/** Says how other windows reach a window, whether or not it hosts anything, and how they know it. */
export interface Member {
  id: string;
  pid: number;
  pidSpace: string;
  socket: string;
  /** The private half exists only in the window's memory. */
  publicKey: string;
  storagePath: string;
  startedAt: number;
  isFocused: boolean;
}

function checked<Shape>(hasShape: (record: Record<string, unknown>) => boolean) {
  return {
    parse(record: unknown): Shape {
      if (hasShape(Object(record))) return record as Shape;
      throw new Error("Not a registry record.");
    },
  };
}

const are = (type: "string" | "number", ...values: unknown[]) => values.every((value) => typeof value === type);

export const entrySchema = checked<WindowEntry>(
  ({ id, workspace, name, socket, pid, claimedAt, focusedAt, open, folders }) =>
    Array.isArray(folders) &&
    are("string", id, workspace, name, socket, ...folders) &&
    are("number", pid, claimedAt, focusedAt, open),
);

export const memberSchema = checked<Member>(
  ({ id, pidSpace, socket, publicKey, storagePath, pid, startedAt }) =>
    are("string", id, pidSpace, socket, publicKey, storagePath) && are("number", pid, startedAt),
);

/** How long ago a window closed. If the clock has been set back since, that counts as time gone by. */
export function closedFor({ closedAt }: WindowEntry): number {
  return closedAt === undefined ? 0 : Math.abs(Date.now() - closedAt);
}
