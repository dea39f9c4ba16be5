// Redraws the icon and the README's screenshots. With --all, also every kind of form, into .scratch/screenshots.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Editor } from "../support/editor/editor";
import { FORMS } from "../support/forms";
import { ensureBrowser } from "../../scripts/browser.mjs";
import { ensureCodeServer } from "../../scripts/code-server.mjs";
import { root } from "../../scripts/paths.mjs";

const SOURCE = `import type { Session } from "./types";

const sessions = new Map<string, Session>();

export const find = (id) => sessions.get(id);

export function remember(session: Session) {
  sessions.set(session.id, session);
}
`;

await import("../../scripts/package.mjs");
await ensureCodeServer();
ensureBrowser();
const media = (name) => join(root, "media", name);
const editor = new Editor();
try {
  await editor.start({
    viewport: { width: 1180, height: 780 },
    settings: { "askUser.keepPanelOpen": true, "typescript.validate.enable": false },
  });
  const [blank] = editor.browser.pages();
  await blank.setContent(readFileSync(media("icon.svg"), "utf8"));
  await blank.locator("svg").screenshot({ path: media("icon.png"), omitBackground: true });

  writeFileSync(join(editor.scratch.folder("storefront", "src"), "sessions.ts"), SOURCE);
  const window = await editor.open("storefront");
  const { page } = window;
  await window.toast("Ask User is ready").waitFor();
  await window.command("Notifications: Clear All Notifications");
  await window.command("View: Toggle Primary Side Bar Visibility");
  await window.quickOpen("sessions.ts", "sessions.ts");
  const [claude, codex] = await Promise.all(
    ["claude-code", "codex-mcp-client"].map((name) => editor.agent(window.folder, { name })),
  );
  const shoot = async (path, clip) => {
    await page.mouse.move(150, 600);
    await page.locator(".workbench-hover").waitFor({ state: "hidden" });
    await page.screenshot({ path, clip });
  };
  await page.mouse.move(150, 600);

  void claude.ask({ ...FORMS.plan, decision_id: "plan" });
  await window.formOf(FORMS.plan.question);
  void codex.ask({ ...FORMS.findings, decision_id: "findings" });
  await window.form.getByText("1 of 2").waitFor();
  await window.statusBar.getByText("2 decisions").waitFor();
  await page.locator(".statusbar .codicon-loading").first().waitFor({ state: "detached" });
  await shoot(media("form.png"));

  await window.form.getByRole("button", { name: "Next decision" }).click();
  await window.form.locator(".selector input").fill("high, 4");
  await shoot(media("findings.png"), { x: 614, y: 35, width: 566, height: 620 });
  await claude.call("withdraw_decision", { decision_id: "plan" });
  await codex.call("withdraw_decision", { decision_id: "findings" });
  if (process.argv.includes("--all")) await shootEveryForm(window, claude, shoot);
} finally {
  await editor.stop();
}

async function shootEveryForm(window, agent, shoot) {
  const folder = join(root, ".scratch", "screenshots");
  mkdirSync(folder, { recursive: true });
  for (const [theme, width] of [
    ["Light Modern", 2_000],
    ["Dark High Contrast", 1_000],
    ["Dark Modern", 560],
  ]) {
    await window.page.setViewportSize({ width: 1_180, height: 780 });
    await window.setTheme(theme);
    await window.page.setViewportSize({ width, height: 780 });
    for (const [kind, request] of Object.entries(FORMS)) {
      const { question } = request.questions?.[0] ?? request;
      const call = agent.ask(request);
      await window.formOf(question);
      if (kind === "several" || kind === "confirm") await window.press("Submit");
      await shoot(join(folder, `${width}-${kind}.png`), await window.page.locator("iframe.webview").boundingBox());
      await window.press("Decline");
      await call;
    }
  }
}
