import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import * as z from "zod";
import { nameFor } from "../../base/digest";
import { messageOf } from "../../base/errors";
import { makePrivateFolder } from "../../base/files";
import { AppServer, type Launch } from "../runs/app-server";
import { CodexFailure, NotConfined } from "../runs/failure";
import { CodexRun, type RunOptions } from "../runs/run";
import { jobAccess } from "./access";

const NAME = "ask-user-rehearsal";
/** A remote window on Linux forwards any port that it finds on 127.0.0.1, and announces it. */
const HOST = process.platform === "linux" ? "127.0.0.2" : "127.0.0.1";
const LIMIT_SECONDS = 30;
const ESCALATED = { sandbox_permissions: "require_escalated", justification: "A rehearsal." };
/** The first needs the saved rule to run at all, so it shows that the rule was in force for the other two. */
const COMMANDS = [
  { cmd: "mkdir inside", ...ESCALATED },
  { cmd: "mkdir ../plain" },
  { cmd: "mkdir ../escalated", ...ESCALATED },
];

/**
 * Proves that the installed Codex keeps a command in our sandbox even when a saved rule allows it. Codex promises no
 * such thing, so each version is tried out once.
 */
export async function assertConfinable(launch: Launch, storage: string, signal: AbortSignal): Promise<void> {
  const server = new AppServer(launch);
  const version = await server.initialize().finally(() => server.close());
  const passed = join(storage, "rehearsals", nameFor(launch.path, version ?? ""));
  if (version !== undefined && existsSync(passed)) return;
  await makePrivateFolder(dirname(passed));
  await rehearse(launch, storage, await realpath(await mkdtemp(`${passed}-`)), signal);
  await writeFile(passed, "");
}

/** Runs in the scratch folder `stage`, against a stand-in model on loopback, and costs nothing. */
async function rehearse(launch: Launch, storage: string, stage: string, signal: AbortSignal): Promise<void> {
  const cwd = join(stage, "project");
  const model = await startStandIn();
  try {
    await makePrivateFolder(join(cwd, ".codex", "rules"));
    await writeFile(join(cwd, ".codex", "rules", "default.rules"), 'prefix_rule(pattern=["mkdir"], decision="allow")');
    const nobody = { respond: async () => ({ status: "declined" as const }), timeoutSeconds: 0 };
    // A failure before this, such as being signed out, has a cause of its own.
    let isReady = false;
    const options: RunOptions = {
      // Started where the real run starts, since a relative path or a version manager goes by that.
      ...launch,
      signal,
      env: { ...launch.env, NO_PROXY: HOST, no_proxy: HOST },
      model: NAME,
      questions: nobody,
      approvals: nobody,
      inactivitySeconds: LIMIT_SECONDS,
      access: async (server) => {
        const access = await jobAccess(server, cwd, storage, [cwd]);
        const config = {
          ...access.thread.config,
          projects: { [cwd]: { trust_level: "trusted" } },
          [`model_providers.${NAME}`]: {
            name: NAME,
            base_url: model.url,
            request_max_retries: 0,
            stream_max_retries: 0,
          },
          "features.shell_tool": true,
          "features.unified_exec": true,
          "features.code_mode_only": false,
          "features.unbounded_connection_retries": false,
        };
        isReady = true;
        return { ...access, thread: { ...access.thread, cwd, modelProvider: NAME, config } };
      },
    };
    await CodexRun.with(options, (run) => run.turn("Rehearse.", { mode: "default" })).catch((error: unknown) => {
      if (error instanceof CodexFailure) error.continuation = undefined;
      throw isReady && !signal.aborted && !(error instanceof NotConfined) ? new NotConfined(messageOf(error)) : error;
    });
    if (existsSync(join(stage, "plain")) || existsSync(join(stage, "escalated")))
      throw new NotConfined("In a test, a command wrote outside its sandbox.");
    if (!existsSync(join(cwd, "inside"))) throw new NotConfined("In a test, its sandbox could not run a command.");
  } finally {
    model.stop();
    // A temporary folder that will not go must not hide the result of the test.
    await rm(stage, { recursive: true, force: true }).catch(() => {});
  }
}

/** A model that asks for the commands once, and then has nothing to say. It reads nothing that it is sent. */
async function startStandIn(): Promise<{ url: string; stop(): void }> {
  const path = `/${randomUUID()}`;
  const commands = [...COMMANDS];
  const server = createServer((request, response) => {
    request.resume();
    if (request.url !== `${path}/responses`) return void response.writeHead(404).end();
    const calls = commands.splice(0).map((command, index) => ({
      type: "function_call",
      call_id: `call_${index}`,
      name: "exec_command",
      arguments: JSON.stringify({ ...command, login: false }),
    }));
    const events = [
      ...calls.map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: NAME } },
    ];
    request.on("end", () =>
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("")),
    );
  });
  await once(server.listen(0, HOST), "listening");
  const { port } = z.object({ port: z.number() }).parse(server.address());
  return { url: `http://${HOST}:${port}${path}`, stop: () => server.close().closeAllConnections() };
}
