import { gravest, inOrder, type Command, type Mark } from "../decisions/approvals/approval";
import { downloadsThatRun } from "./downloads";
import { canBecomeHazard, hazardsOf } from "./hazards";
import { aboutText, type Location } from "./paths";
import { parseSteps, type Call, type ShellStep } from "./shell";
import { isWrapper, programOf } from "./wrappers";

/** A step no longer than this is named whole, and a longer one by its marked call. */
const SHORT_STEP = 60;

type MarkedCall = Call & { marks: Mark[] };
type MarkedStep = Omit<ShellStep, "calls"> & { calls: MarkedCall[]; marks: Mark[] };

/** A Bash command, step by step, with its marks. */
export function describeCommand(command: string, { project, folder }: Location): Command {
  const parsed = parseSteps(command, folder);
  if (!parsed) return unparsedCommand(command);
  const downloads = downloadsThatRun(parsed.flatMap(({ calls }) => calls));
  const marked = (call: Call): MarkedCall => ({
    ...call,
    marks: [
      ...hazardsOf(call.words, call.folder),
      ...pathMarks(call, project),
      ...(downloads.has(call) ? (["runsDownload"] as const) : []),
    ],
  });
  const steps = parsed.map((step): MarkedStep => {
    const calls = step.calls.map(marked);
    return { ...step, calls, marks: inOrder(calls.flatMap(({ marks }) => marks)) };
  });
  return { type: "command", steps: steps.map(({ text, marks }) => ({ text, marks })), headline: headlineOf(steps) };
}

/** For a command of another shell, or one that is no valid Bash. */
export function unparsedCommand(command: string): Command {
  return { type: "command", steps: [{ text: command, marks: ["unparsed"] }] };
}

/** The marks of a rule that allows every command which starts with these words. */
export function marksOfPrefix(prefix: string[]): Mark[] {
  return canBecomeHazard(prefix) ? ["riskyRule"] : [];
}

/** The program's own path does not count, or every `/usr/bin/env` would be marked. */
function pathMarks({ words: [, ...args], files, folder }: Call, project: string): Mark[] {
  const values = args.map((arg) => arg.replace(/^[\w-]+=/, ""));
  return [...new Set([...values, ...files])].flatMap((text) => aboutText(text, { project, folder }).marks);
}

function headlineOf(steps: MarkedStep[]): Command["headline"] {
  const step = gravest(steps) ?? steps.find(({ calls }) => calls[0]?.words[0] !== "cd") ?? steps[0];
  if (!step) return undefined;
  const marked = gravest(step.calls);
  const call = marked ?? step.calls.find(({ words }) => !isWrapper(programOf(words))) ?? step.calls[0];
  const whole = step.text.trim();
  const isOneLine = !whole.includes("\n");
  const isPart =
    marked !== undefined && marked.source !== step.source && !(isOneLine && step.source.length <= SHORT_STEP);
  // Of several lines, such as a here-document, the title counts those that it leaves out.
  const text = isPart ? marked.source : isOneLine ? step.source : whole;
  // A name that is worked out when the command runs could hold anything, and a push shows it.
  const program = /^[\w.+-]{1,40}$/.exec(programOf(call?.words ?? []))?.[0];
  return { text, program, more: steps.length - (isPart ? 0 : 1) };
}
