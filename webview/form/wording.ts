import type { Form } from "../../src/decisions/form";

interface Wording {
  decline: string;
  elsewhere: { label: string; title: string };
  /** Takes the place of the text field's usual label. */
  field?: string;
}

const IN_TERMINAL = { label: "Answer in terminal", title: "Let the agent ask in its terminal" };

/** The words that differ for a prompt which the agent would otherwise show in its terminal. */
export function wordingOf({ prompt }: Pick<Form, "prompt">): Wording {
  switch (prompt) {
    case "tool":
      return { decline: "Decline", elsewhere: IN_TERMINAL, field: "Reason (sent only if you decline)" };
    case "plan":
      return {
        decline: "Keep Planning",
        elsewhere: IN_TERMINAL,
        field: "What should change, or a note with your approval",
      };
    case "question":
      return { decline: "Decline", elsewhere: IN_TERMINAL };
    case undefined:
      return { decline: "Decline", elsewhere: { label: "Answer in chat", title: "Tell the agent to ask in its chat" } };
  }
}
