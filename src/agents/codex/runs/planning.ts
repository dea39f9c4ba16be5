import type { Form } from "../../../decisions/form";
import { LIMITS } from "../../../decisions/limits";
import { excerpt, notesOf, question, type Responder } from "../prompts/prompt";
import type { CodexRun, TurnResult } from "./run";

interface PlanningSteps {
  ask: Responder;
  /** A turn is about to start with this message. */
  onTurn(mode: "plan" | "default", message: string): void;
}

/** Plans, revises for as long as the person asks, and implements on the same thread if they say so. */
export async function planAndImplement(
  run: CodexRun,
  prompt: string,
  steps: PlanningSteps,
): Promise<"implemented" | "stopped"> {
  const ask = (form: Form) => steps.ask(form, run.signal);
  for (let message: string | undefined = prompt; message !== undefined;) {
    steps.onTurn("plan", message);
    const outcome = await ask(planForm(await run.turn(message, { mode: "plan" })));
    const [given] = outcome.status === "answered" ? outcome.answers : [];
    if (!given) break;
    if (given.custom) {
      message = String(given.answer);
    } else if (given.answer === "revise") {
      message = given.note ?? (await askWhatToChange(ask));
    } else if (given.answer === "implement") {
      const note = notesOf(outcome);
      const order = `Implement the plan.${note ? `\n\nMy note: ${note}` : ""}`;
      steps.onTurn("default", order);
      await run.turn(order, { mode: "default" });
      return "implemented";
    } else {
      break;
    }
  }
  return "stopped";
}

function planForm({ plan, text }: TurnResult): Form {
  const presets = [
    {
      label: "Implement it",
      value: "implement",
      description: "Codex goes on in the same thread, and may change files.",
    },
    { label: "Revise it", value: "revise", description: "Say below what should change." },
    { label: "Stop", value: "stop", description: "The thread is kept, and can be resumed." },
  ];
  const title =
    plan === undefined ? "Codex replied without a finished plan. What next?" : "What should Codex do with this plan?";
  const context = plan ?? text;
  return {
    questions: [question("plan", title, { presets })],
    listed: true,
    context: context.length > LIMITS.context ? excerpt(context) : context || undefined,
  };
}

async function askWhatToChange(ask: (form: Form) => ReturnType<Responder>): Promise<string | undefined> {
  const outcome = await ask({ questions: [question("change", "What should change in the plan?")], listed: true });
  return outcome.status === "answered" ? String(outcome.answers[0]?.answer) : undefined;
}
