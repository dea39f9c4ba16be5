import { invalid } from "../refusal";
import { isBlank, isSame } from "./sent-values";

// Models write to our tools as they have learnt to write to their agent's own question tool.

type Sent = Record<string, unknown>;

/** A name in another tool, and the fields of ours that it can mean. The first that is there and free takes it. */
const ALIASES = new Map([
  ["multiSelect", ["multi_select"]],
  ["multiple", ["multi_select"]],
  ["allow_multiple", ["multi_select"]],
  ["allowMultiple", ["multi_select"]],
  ["allowCustom", ["allow_custom"]],
  ["custom", ["allow_custom"]],
  ["isOther", ["allow_custom"]],
  ["allow_freeform", ["allow_custom"]],
  ["allowFreeformInput", ["allow_custom"]],
  ["choices", ["options"]],
  ["prompt", ["question"]],
  ["title", ["question", "header", "label"]],
  ["message", ["question", "context"]],
  ["id", ["value"]],
]);

/** These are for the agent itself or for the looks of its own form. None changes what is asked or may be answered. */
const IGNORED = new Set([
  "wait_for_previous",
  "random_string",
  "metadata",
  "annotations",
  "placeholder",
  "autoResolutionMs",
]);

/** Puts an object into our words, given the fields that we have for it. What is not plain stays, to be refused. */
export function translate(sent: Sent, ours: string[]): Sent {
  const kept = new Map(Object.entries(sent).filter(([name]) => ours.includes(name) || !saysNothing(name, sent[name])));
  const isFree = (field: string) => isBlank(kept.get(field)) && (field !== "question" || isBlank(sent.questions));

  for (const [alias, meanings] of ALIASES) {
    const value = kept.get(alias);
    const possible = meanings.filter((field) => ours.includes(field));
    if (!kept.has(alias) || ours.includes(alias) || possible.length === 0) continue;
    kept.delete(alias);
    if (isBlank(value) || possible.some((field) => isSame(kept.get(field), value))) continue;
    const free = possible.find(isFree);
    const question = kept.get("question");
    if (free) kept.set(free, value);
    else if (alias === "message" && typeof value === "string" && typeof question === "string")
      kept.set("question", `${question}\n\n${value}`);
    else throw invalid(`${alias} means ${possible.at(-1)} here, and that is given too: send only ${possible.at(-1)}.`);
  }

  if (ours.includes("question")) {
    if (kept.has("isSecret")) throw invalid("isSecret cannot be honoured: never ask for a secret through this tool.");
    if (isFree("question") && !isBlank(kept.get("header"))) {
      kept.set("question", kept.get("header"));
      kept.delete("header");
    }
    const type = kept.get("type");
    if (type === "yesno" && isBlank(kept.get("options"))) kept.set("options", ["Yes", "No"]);
    if (type === "yesno" || type === "choice" || type === "text") kept.delete("type");
  }
  return Object.fromEntries(kept);
}

function saysNothing(name: string, value: unknown): boolean {
  if (name === "isSecret") return value === false || isBlank(value);
  // An agent's own tool has a place for the answers. Only the person may fill it.
  if (name === "answers") return isBlank(value) || isSame(value, {});
  return IGNORED.has(name) || (name === "type" && isBlank(value));
}
