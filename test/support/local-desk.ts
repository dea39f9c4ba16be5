import { setTimeout as delay } from "node:timers/promises";
import { LocalDesk } from "../../src/decisions/desk/local-desk";

/** A desk as a view knows it, straight on an inbox. */
export function deskOn(inbox) {
  const local = new LocalDesk(() => false);
  const images = {
    add: async (key) => delay(20, { path: `/${key}.png`, mimeType: "image/png" }),
    read: async () => "",
  };
  const source = { inbox, images, loaded: async () => inbox };
  const project = { window: "this" };
  local.add(source);
  const desk = {
    items: () => local.items().map((item) => ({ ...item, project })),
    item: (key) => desk.items().find(({ decision }) => decision.key === key),
    notSent: () => local.notSent(),
    act: (intent) => local.act(intent, source),
    onChange: local.onChange,
    onSaved: (listener) =>
      local.onSaved((decision) => listener({ item: { decision, draft: inbox.draftOf(decision), project } })),
  };
  return desk;
}
