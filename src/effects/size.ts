import { mapTexts, shownArguments, type Approval } from "../decisions/approvals/approval";
import { contextOf, type Form } from "../decisions/form";
import { formatCount, isLongerThan, LIMITS } from "../decisions/limits";

const EXCERPT = { characters: 2_000, parts: 20 };

/** A form that showed only a part would have the person allow what they have not seen. */
export function canShowWhole(form: Form): boolean {
  const texts = [contextOf(form) ?? "", ...(form.kind === "approval" ? textsBesideDiff(form.approval) : [])];
  return !isLongerThan(texts.join(""), LIMITS.context);
}

/** For an agent that has no terminal to ask in: the start of a request that is too long, which can only be denied. */
export function asExcerpt(approval: Approval): Approval {
  const { action, notes, offers } = approval;
  const shortened: Approval = {
    ...approval,
    action: withFirstParts(action),
    arguments: first(approval.arguments),
    notes: [
      `This is cut short. It is longer than ${formatCount(LIMITS.context)} characters, so it cannot be allowed here.`,
      ...notes,
    ],
    offers: offers.filter(({ effect }) => effect === "deny"),
  };
  return mapTexts(shortened, (text) =>
    text.length > EXCERPT.characters ? `${text.slice(0, EXCERPT.characters)}…` : text,
  );
}

function withFirstParts(action: Approval["action"]): Approval["action"] {
  if (action.type === "command") return { ...action, steps: first(action.steps) };
  if (action.type === "edits") return { ...action, files: first(action.files), request: first(action.request) };
  return action;
}

function first<Part>(parts: Part[]): Part[] {
  return parts.slice(0, EXCERPT.parts);
}

function textsBesideDiff(approval: Approval): string[] {
  const { action } = approval;
  return [
    ...(action.type === "command" ? action.steps.map(({ text }) => text) : []),
    ...(action.type === "edits" ? action.files.map(({ path }) => path) : []),
    ...shownArguments(approval).map(({ name, value }) => name + value),
  ];
}
