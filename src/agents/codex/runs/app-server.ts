import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import spawn from "cross-spawn";
import * as z from "zod";
import { messageOf } from "../../../base/errors";
import { unlessAborted } from "../../../base/time-limit";
import { oneLine } from "../../../base/visible-text";
import { SERVER_INFO } from "../../../protocol/mcp";
import { ConnectionClosed, Peer, type PeerHandlers } from "../../../protocol/peer";
import { CodexFailure } from "./failure";

export interface Launch {
  path: string;
  cwd: string;
  env?: NodeJS.ProcessEnv;
}

const REPLY_LIMIT_MS = 60_000;
const EXIT_GRACE_MS = 2_000;

/** One `codex app-server` process. It exits when its stdin closes, so it does not outlive even a killed host. */
export class AppServer {
  readonly peer: Peer;
  /** Resolves, with the reason, when the process has ended or could not start. */
  readonly ended: Promise<CodexFailure>;
  readonly #child: ChildProcess;

  constructor({ path, cwd, env }: Launch, handlers: PeerHandlers = {}) {
    const child = spawn(path, ["app-server"], {
      cwd,
      env: { ...process.env, ...env },
      // A process group of its own, so that whatever it started can be ended with it.
      detached: process.platform !== "win32",
      windowsHide: true,
    });
    if (!child.stdin || !child.stdout) throw new Error("Codex was started without pipes.");
    this.#child = child;
    this.peer = new Peer(child.stdout, child.stdin, handlers);

    let lastWords = "";
    child.stderr?.setEncoding("utf8").on("data", (text: string) => (lastWords = (lastWords + text).slice(-300)));
    this.ended = once(child, "exit").then(
      ([code, signal]) =>
        new CodexFailure("exited", `Codex exited (${code ?? signal}). ${oneLine(lastWords, 300)}`.trim()),
      () =>
        new CodexFailure(
          "not_installed",
          `Codex could not be started as "${path}". Install it with "npm install -g @openai/codex", or set askUser.codex.path.`,
        ),
    );
  }

  /** Resolves with Codex's version. */
  async initialize(): Promise<string | undefined> {
    const params = { clientInfo: SERVER_INFO, capabilities: { experimentalApi: true } };
    const { userAgent } = await this.request("initialize", params, z.object({ userAgent: z.string() }));
    this.peer.notify("initialized");
    return /\/(\d\S*)/.exec(userAgent)?.[1];
  }

  async assertSignedIn(): Promise<void> {
    const schema = z.object({ account: z.unknown(), requiresOpenaiAuth: z.boolean() });
    const { account, requiresOpenaiAuth } = await this.request("account/read", {}, schema);
    if (requiresOpenaiAuth && !account)
      throw new CodexFailure("signed_out", 'Codex is signed out. Run "codex login" in a terminal, then try again.');
  }

  async request<Result>(method: string, params: object | undefined, schema: z.ZodType<Result>): Promise<Result> {
    try {
      return schema.parse(await unlessAborted(AbortSignal.timeout(REPLY_LIMIT_MS), this.peer.request(method, params)));
    } catch (error) {
      if (error instanceof ConnectionClosed) throw await this.close();
      const reason = error instanceof z.ZodError ? "its reply was not understood" : messageOf(error);
      throw new CodexFailure("failed", `Codex could not serve ${method}: ${reason}`);
    }
  }

  async close(): Promise<CodexFailure> {
    const { pid, stdin } = this.#child;
    stdin?.end();
    const hasEnded = await Promise.race([this.ended, delay(EXIT_GRACE_MS, undefined, { ref: false })]);
    if (pid === undefined) return this.ended;
    try {
      if (process.platform !== "win32") process.kill(-pid, "SIGKILL");
      else if (!hasEnded) spawn("taskkill", ["/pid", String(pid), "/t", "/f"]);
    } catch {
      // Nothing was left of the group.
    }
    return this.ended;
  }
}
