import { isAgent } from "../decisions/caller";
import type { Item } from "../decisions/desk/desk";
import { earlierReply, fitsForm } from "../decisions/desk/hand-over";
import { askerOf, whoExactly } from "../decisions/desk/wording";
import type { Image } from "../decisions/form";
import { canTakeBack, isReplied, type Decision, type FinalDecision } from "../decisions/lifecycle";
import type { FormScreen, Heading, RecordScreen, ShownContext, ShownImage, Status } from "../protocol/page-messages";
import { queueOf } from "./queue";

/** What differs between the places in which the page runs. */
export interface Display {
  /** The address from which the page can load a stored image. */
  imageSource(this: void, path: string): string;
  hasTerminals: boolean;
}

export async function formScreen({ decision, draft }: Item, display: Display): Promise<FormScreen> {
  const { context: _, ...form } = decision.form;
  const { caller } = decision;
  return {
    kind: "form",
    ...headingOf(decision),
    form,
    typed: { entries: draft.entries, comments: draft.comments },
    context: await contextOf(decision),
    hasChat: isAgent(caller),
    hasTerminal: display.hasTerminals && caller.pid !== undefined,
    takesImages: !caller.transient && !form.change,
  };
}

export function statusOf(items: Item[], { decision, draft, isWaitedFor }: Item, display: Display): Status {
  const queue = queueOf(items, decision.key);
  const earlier = earlierReply(items, decision);
  return {
    position: queue.findIndex((item) => item.decision.key === decision.key) + 1,
    total: queue.length,
    isWaitedFor,
    images: shown(draft.images, display),
    earlier: earlier && {
      key: earlier.key,
      decision: withoutContext(earlier),
      to: whoExactly(earlier),
      images: shown(earlier.images, display),
      fits: fitsForm(earlier, decision.form),
    },
  };
}

export async function recordScreen(
  decision: FinalDecision,
  display: Display,
  detailed: boolean,
): Promise<RecordScreen> {
  return {
    kind: "record",
    ...headingOf(decision),
    decision: withoutContext(decision),
    context: detailed ? await contextOf(decision) : undefined,
    images: shown(isReplied(decision) ? decision.images : [], display),
    detailed,
    canTakeBack: canTakeBack(decision),
  };
}

function withoutContext<Each extends Decision>(decision: Each): Each {
  return { ...decision, revises: undefined, form: { ...decision.form, context: undefined } };
}

function shown(images: Image[], { imageSource }: Display): ShownImage[] {
  return images.map(({ path }) => ({ path, src: imageSource(path) }));
}

function headingOf({ key, caller, createdAt }: Decision): Heading {
  return { key, ...askerOf(caller), askedAt: createdAt };
}

async function contextOf({ form: { context: source } }: Decision): Promise<ShownContext | undefined> {
  if (source === undefined) return undefined;
  return { source, html: (await import("./context/markdown")).renderContext(source) };
}
