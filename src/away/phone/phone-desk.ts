import type { Desk } from "../../decisions/desk/desk";
import { deskView } from "../../page/desk-view";
import { staysAtDesk } from "../secret-questions";

/** The desk as a phone's form knows it: with no secret questions, and with no project nearer than another. */
export function phoneDesk(desk: Desk): Desk {
  const view = deskView(desk, (item) => (staysAtDesk(item.decision) ? undefined : { ...item, isPresentedHere: true }));
  const isHidden = (key: string) =>
    (desk.item(key) && !view.item(key)) || desk.notSent().some((entry) => entry.id === key && entry.staysAtDesk);
  return {
    ...view,
    notSent: () => desk.notSent().filter((entry) => !entry.staysAtDesk),
    act: async (intent) => {
      if ([intent.key, ...("from" in intent ? [intent.from] : [])].some(isHidden))
        throw new Error("This asks for a secret, so it can be answered only in the editor.");
      await desk.act(intent);
    },
  };
}
