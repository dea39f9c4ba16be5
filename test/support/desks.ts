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

let count = 0;

/** Types as one writer, who has seen the draft as it is now. */
export function typeOn({ desk }, key, entries, comments = []) {
  const [revision, base] = [{ writer: "test", count: ++count }, desk.item(key)?.draft.revision];
  return desk.act({ type: "draft", key, title: "", entries, comments, revision, base });
}
