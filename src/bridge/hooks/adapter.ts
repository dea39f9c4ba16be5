// What the shared code needs of an agent's hooks. The adapter decodes the agent's events and encodes our verdicts.
import type { Answer, Form } from "../../decisions/form";
import type { Report } from "../../sessions/report";
import type { ClientTraits } from "../clients";

export interface HookAdapter {
  traits: ClientTraits;
  /** The agent's own process, if the hook can know it. */
  pid: number | undefined;
  /** A prompt waits for a window that is reloading. That suits an agent whose terminal is not left blank meanwhile. */
  waitsForReload: boolean;
  /** Takes the hook's input as it was sent. Resolves with nothing for an event that is none of our business. */
  decode(input: string): Promise<HookEvent | undefined>;
}

export type HookEvent = { session: string; folder: string } &
  /** With `isListed`, the session is listed as waiting in its terminal if the hook steps aside. */
  ({ type: "prompt"; prompt: Prompt; isListed?: boolean } | { type: "report"; report: HookReport });

/** Without the agent's own time for the event, the start of the hook's process stands for it. */
export type HookReport = Omit<Report, "at" | "caller"> & { at?: number };

/** Something that the agent would otherwise ask in its terminal. */
export interface Prompt {
  /** The request as things stand on disk now. */
  describe(this: void): Promise<Form>;
  /** The hook's output. With nothing, the terminal asks. */
  encode(verdict: Verdict): object | undefined;
  /** Only if the terminal asks at the same time: whether the person has answered there. */
  isSettledInTerminal?(this: void): boolean;
  /** The terminal shows nothing while the hook runs. By default that is so if it cannot settle the prompt. */
  isWithheld?: boolean;
}

/** `remarks` is what the person sent besides answers: a decline's reason, comments on lines, and the paths of images. */
export type Verdict = { remarks?: string } & ({ status: "answered"; answers: Answer[] } | { status: "declined" });
