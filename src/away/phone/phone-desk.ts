import type { Desk, Item } from "../../decisions/desk/desk";
import { staysAtDesk } from "../secret-questions";

/** The desk as a phone's form knows it: with no secret questions, and with no project nearer than another. */
export function phoneDesk(desk: Desk): Desk {
  const seen = (item: Item | undefined): Item | undefined =>
    item && !staysAtDesk(item.decision) ? { ...item, project: { ...item.project, window: "this" } } : undefined;
  return {
    items: () => desk.items().flatMap((item) => seen(item) ?? []),
    item: (key) => seen(desk.item(key)),
    runs: () => desk.runs(),
    onChange: desk.onChange,
    onSaved: (listener) =>
      desk.onSaved((saved) => {
        const item = seen(saved.item);
        if (item) listener({ ...saved, item });
      }),
    act: async (intent) => {
      const named = [intent.key, ...(intent.type === "handOver" ? [intent.from] : [])];
      if (named.some((key) => desk.item(key) && !seen(desk.item(key))))
        throw new Error("This asks for a secret, so it can be answered only in the editor.");
      await desk.act(intent);
    },
  };
}
