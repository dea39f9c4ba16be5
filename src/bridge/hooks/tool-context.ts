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
