import { BLANK_ENTRY, type Answer, type Draft, type Form } from "../form";

export function answersWithoutSecrets(form: Form, answers: Answer[]): Answer[] {
  const isSecret = ({ id }: Answer) => form.questions.some((question) => question.id === id && question.secret);
  return answers.map((answer) => (isSecret(answer) ? { id: answer.id, answer: "(secret, not stored)" } : answer));
}

export function draftWithoutSecrets(form: Form, draft: Draft): Draft {
  const entries = draft.entries.map((entry, index) => (form.questions[index]?.secret ? BLANK_ENTRY : entry));
  return { ...draft, entries };
}
