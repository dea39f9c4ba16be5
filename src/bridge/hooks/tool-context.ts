import { asCode, fenced, oneLine } from "../../base/visible-text";

// The parts of a permission form's context. All that comes from an agent stands in code, where it is shown as it is.

/** Every argument by name, so that none is allowed unseen. */
export function argumentLines(input: Record<string, unknown>): string[] {
  return Object.entries(input).map(([name, value]) => {
    const shown = asCode(typeof value === "string" ? value : JSON.stringify(value, null, 2));
    return `${/^\w+$/.test(name) ? `**${name.replaceAll("_", " ").trim()}**` : asCode(name)}: ${shown}`;
  });
}

export function commandLines(command: string, folder: string): string[] {
  return [fenced(command, "sh"), `In ${asCode(folder)}`];
}

/** It starts on the command, so that a list tells one prompt from another. */
export function commandTitle(command: string): string {
  return `Run ${asCode(oneLine(command, 60))}?`;
}

/** For a tool of which we know nothing. Its first text is most often what it acts on, such as a file. */
export function describeTool(tool: string, input: Record<string, unknown>): { title: string; lines: string[] } {
  const first = Object.values(input).find((value): value is string => typeof value === "string" && value.trim() !== "");
  const lines = argumentLines(input);
  return {
    title: `Use ${asCode(oneLine(tool, 100))}${first === undefined ? "" : ` on ${asCode(oneLine(first, 100))}`}?`,
    lines: lines.length > 0 ? lines : ["It takes no arguments."],
  };
}
