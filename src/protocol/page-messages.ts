import type { Asker } from "../decisions/desk/wording";
import type { Form, Typed } from "../decisions/form";
import type { FinalDecision, RepliedDecision } from "../decisions/lifecycle";
import type { SentComment } from "../decisions/receipt-schema";

// What the page and its host say to each other. Neither end need be VS Code.

export interface Heading extends Asker {
  key: string;
  askedAt: number;
  /** The person's home folder, which paths shorten to `~`. */
  home: string;
  hasTerminal: boolean;
}

export interface ShownImage {
  path: string;
  src: string;
}

export interface ShownContext {
  html: string;
  source: string;
  changes?: ShownChanges;
}

/** How a context differs from the one that it revises. */
export interface ShownChanges {
  html: string;
  /** The lines that are new or changed, from 1. */
  changed: number[];
}

/** The diffs of an approval's files. */
export interface ShownDiffs {
  /** By file. It is empty for one that has no diff. */
  html: string[];
  /** The lines that comments go by. */
  source: string;
}

/** The HTML of a question's texts. Where there is none, the text is shown as it is. */
export interface RichQuestion {
  text?: string;
  presets: { description?: string; preview?: string }[];
}

export interface FormScreen extends Heading {
  kind: "form";
  /** Without its context, which comes rendered. */
  form: Form;
  context?: ShownContext;
  diffs?: ShownDiffs;
  fromHook: boolean;
  rich?: RichQuestion[];
  typed: Typed;
  hasChat: boolean;
  takesImages: boolean;
  canDiscard: boolean;
  hasEditor: boolean;
}

export interface RecordScreen extends Heading {
  kind: "record";
  decision: FinalDecision;
  context?: ShownContext;
  hasEditor: boolean;
  images: ShownImage[];
  comments: SentComment[];
  /** False right after answering, when only what was sent matters. */
  detailed: boolean;
  canTakeBack: boolean;
}

export type Screen = FormScreen | RecordScreen | { kind: "empty" };

/** What changes while a form is shown. */
export interface Status {
  position: number;
  total: number;
  isWaitedFor: boolean;
  images: ShownImage[];
  earlier?: EarlierReply;
}

/** What the person replied to the same question before, which nobody collected. */
export interface EarlierReply {
  key: string;
  decision: RepliedDecision;
  /** Who it was for. */
  to: string;
  images: ShownImage[];
  comments: SentComment[];
  /** False if this form would refuse it, as it does typed text where only presets count. */
  fits: boolean;
}

export interface Notice {
  /** A warning tells of what the person did not do themselves. */
  tone: "info" | "warning";
  text: string;
}

export type ToPage =
  /** `unsent` is what the person had typed into forms that were taken away. */
  | { type: "show"; screen: Screen; status?: Status; notice?: Notice; unsent?: string }
  | { type: "status"; status: Status }
  /** The draft was changed in another window or on another device. */
  | { type: "typed"; key: string; typed: Typed }
  | { type: "problem"; text: string }
  | { type: "focus" };

/** An intent names its decision, so it can never apply to one that has since taken its place. */
export type FromPage =
  | { type: "ready" }
  | { type: "presence"; hasFocus: boolean; hasRoom: boolean }
  | { type: "draft" | "submit" | "decline" | "later" | "chat" | "discard"; key: string; typed: Typed }
  | { type: "handOver"; key: string; from: string }
  | { type: "takeBack"; key: string }
  | { type: "terminal" }
  /** Open in Editor. */
  | { type: "context" }
  | { type: "forgetUnsent" }
  | { type: "move"; by: 1 | -1 }
  | { type: "attach"; key: string; base64: string }
  | { type: "detach"; key: string; path: string }
  | { type: "link"; href: string }
  | { type: "diff"; key: string; file: string };
