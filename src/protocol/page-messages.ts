import type { Entry, Form } from "../decisions/form";
import type { FinalDecision } from "../decisions/lifecycle";

export interface Heading {
  key: string;
  agent: string;
  folder: string;
  askedAt: number;
}

export interface ShownImage {
  path: string;
  src: string;
}

export interface ShownContext {
  html: string;
  source: string;
}

export interface FormScreen extends Heading {
  kind: "form";
  form: Omit<Form, "context">;
  context?: ShownContext;
  entries: Entry[];
  hasChat: boolean;
  takesImages: boolean;
}

export interface RecordScreen extends Heading {
  kind: "record";
  decision: FinalDecision;
  context?: ShownContext;
  images: ShownImage[];
  /** False right after answering, when only what was sent matters. */
  detailed: boolean;
}

export type Screen = FormScreen | RecordScreen | { kind: "empty" };

/** What changes while a form is shown. */
export interface Status {
  position: number;
  total: number;
  isWaitedFor: boolean;
  session?: string;
  images: ShownImage[];
}

export interface Notice {
  /** A warning tells of what the person did not do themselves. */
  tone: "info" | "warning";
  text: string;
  /** What the person had typed into a form that was taken away. */
  unsent?: string;
}

export type ToPage =
  | { type: "show"; screen: Screen; status?: Status; notice?: Notice }
  | { type: "status"; status: Status }
  | { type: "problem"; text: string }
  | { type: "focus" };

/** An intent names its decision, so it can never apply to one that has since taken its place. */
export type FromPage =
  | { type: "ready" }
  | { type: "presence"; hasFocus: boolean; hasRoom: boolean }
  | { type: "draft" | "submit" | "decline" | "later" | "chat" | "discard"; key: string; entries: Entry[] }
  | { type: "move"; by: 1 | -1 }
  | { type: "attach"; key: string; base64: string }
  | { type: "detach"; key: string; path: string }
  | { type: "link"; href: string }
  | { type: "diff"; key: string; file: string };
