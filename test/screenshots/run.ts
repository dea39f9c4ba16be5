// Redraws the icon and the manual's screenshots. With --all, also every kind of form, into .scratch/screenshots.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Editor } from "../support/editor/editor";
import { FORMS, LONG_PLAN } from "../support/forms";
import { ensureBrowser } from "../../scripts/browser.mjs";
import { ensureCodeServer } from "../../scripts/code-server.mjs";
import { root } from "../../scripts/paths.mjs";
import { shootAgents } from "./agents";
import { shootInbox } from "./inbox";
import { convertToWebp } from "./webp";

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
const [published, taken] = [join(root, "media"), join(root, ".scratch", "media")];
mkdirSync(taken, { recursive: true });
const media = (name) => join(taken, name);
const editor = new Editor();
try {
  await editor.start({
    viewport: { width: 1180, height: 780 },
    settings: { "askUser.keepPanelOpen": true, "typescript.validate.enable": false },
  });
  const [blank] = editor.browser.pages();
  await blank.setContent(readFileSync(join(published, "icon.svg"), "utf8"));
  await blank.locator("svg").screenshot({ path: join(published, "icon.png"), omitBackground: true });

  writeFileSync(join(editor.scratch.folder("storefront", "src"), "sessions.ts"), SOURCE);
  const window = await editor.open("storefront");
  const { page } = window;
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
  await shootReviews(window, claude, shoot);
  if (process.argv.includes("--all")) await shootEveryForm(window, claude, shoot);
} finally {
  await editor.stop();
}
await shootInbox(media);
await shootAgents(media, process.argv.includes("--all"));
await convertToWebp(taken, published);

async function shootReviews(window, agent, shoot) {
  const panel = () => window.page.locator("iframe.webview").boundingBox();
  const options = ["Approve", "Revise"];
  const dismissNotice = () => window.form.getByRole("button", { name: "Dismiss this notice" }).click();
  const first = agent.ask({ decision_id: "v1", question: "Go ahead with this plan?", context: LONG_PLAN, options });
  await window.formOf("Go ahead with this plan?");
  await dismissNotice();
  await window.comment("line 8", "Put this behind a flag.");
  await window.comment("line 10", "Not before Friday: the report still uses it.");
  await window.pick("Revise");
  await shoot(media("review-plan.png"), await panel());
  await window.press("Submit");
  await first;

  const context = LONG_PLAN.replace("**both** stores", "**both** stores, behind the flag `dualWrite`,");
  const second = agent.ask({ supersedes: "v1", question: "Go ahead with the revised plan?", context, options });
  await window.formOf("revised plan");
  await dismissNotice();
  await window.press("What changed");
  await shoot(media("review-changes.png"), await panel());
  await window.press("Decline");
  await second;

  const third = agent.ask({ ...FORMS.diff, decision_id: "diff" });
  await window.formOf("Commit this");
  await dismissNotice();
  await window.comment("line 4 of src/sessions.ts", "Make the 30 days a setting.");
  await shoot(media("review-diff.png"), await panel());
  await window.press("Decline");
  await third;
}

async function shootEveryForm(window, agent, shoot) {
  const folder = join(root, ".scratch", "screenshots");
  mkdirSync(folder, { recursive: true });
  await window.page.setViewportSize({ width: 1_280, height: 720 });
  await window.command("View: Toggle Primary Side Bar Visibility");
  await window.command("Terminal: Create New Terminal");
  const laptop = agent.ask({ question: "Go ahead on a laptop?", context: LONG_PLAN, options: ["Approve", "Revise"] });
  await window.formOf("on a laptop");
  await shoot(join(folder, "laptop.png"));
  await window.comment("line 8", "Put this behind a flag.");
  await shoot(join(folder, "laptop-comment.png"));
  await window.press("Decline");
  await laptop;
  await window.command("Terminal: Kill All Terminals");
  await window.command("View: Toggle Primary Side Bar Visibility");
  for (const [theme, width] of [
    ["Light Modern", 2_000],
    ["Dark High Contrast", 1_000],
    ["Dark Modern", 830],
  ]) {
    await window.page.setViewportSize({ width: 1_180, height: 780 });
    await window.setTheme(theme);
    await window.page.setViewportSize({ width, height: 780 });
    for (const [kind, request] of Object.entries(FORMS)) {
      const { question } = request.questions?.[0] ?? request;
      const call = agent.ask(request);
      await window.formOf(question.slice(0, 11));
      if (kind === "several" || kind === "confirm") await window.press("Submit");
      await shoot(join(folder, `${width}-${kind}.png`), await window.page.locator("iframe.webview").boundingBox());
      await window.press("Decline");
      await call;
    }
  }
}
