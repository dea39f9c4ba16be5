import { until } from "./until";

/** Resolves with the item that has this question, once a window's desk shows it as `matches` wants it. */
export function itemOn(window, question, matches = (_) => true) {
  const isIt = (item) => item.decision.form.questions[0].text === question && matches(item);
  // A test acts sooner than a person can, so it leaves a decision alone until that is saved.
  const isSaved = ({ isUnsaved }) => !isUnsaved;
  return until(() => window.desk.items().filter(isIt).find(isSaved), `"${question}" on the desk`, 30_000);
}

export const isWaitedFor = (item) => item.isWaitedFor;

export function submitOn(window, { decision: { key } }, picked, text = "") {
  return window.desk.act({ type: "submit", key, entries: [{ picked: [picked], text }], comments: [] });
}
