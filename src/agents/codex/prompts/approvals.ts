import * as z from "zod";
import type { Preset } from "../../../decisions/form";
import { asCode, fenced } from "../../../base/visible-text";
import { choiceForm, chosenValue, excerpt, type Outcome, type Prompt } from "./prompt";

const text = z.string().nullish();

interface Offer extends Preset {
  reply: object;
  /** Codex would save it in the user's own set-up. */
  isLasting?: boolean;
  endsTurn?: boolean;
}

/** A permission request. Whatever is not one of the offers, a decline or a discard alike, gets `refusal`. */
export function approval(
  title: string,
  context: Parameters<typeof choiceForm>[2],
  offers: Offer[],
  refusal: Prompt["reply"],
): Prompt {
  const presets = offers.map(({ label, value, description }) => ({ label, value, description }));
  const chosen = (outcome: Outcome) => offers.find(({ value }) => value === chosenValue(outcome));
  return {
    form: { ...choiceForm(title, presets, context), permission: true },
    reply: (outcome) => chosen(outcome)?.reply ?? refusal(outcome),
    endsTurn: (outcome) => chosen(outcome)?.endsTurn === true,
  };
}

const decision = z.union([z.string(), z.record(z.string(), z.unknown())]);
const ruleForCommand = z.object({
  acceptWithExecpolicyAmendment: z.object({ execpolicy_amendment: z.array(z.string()) }),
});
const ruleForHost = z.object({
  applyNetworkPolicyAmendment: z.object({
    network_policy_amendment: z.object({ host: z.string(), action: z.string() }),
  }),
});

const USUAL_DECISIONS = ["accept", "acceptForSession", "cancel"];
const PLAIN_OFFERS = new Map([
  ["accept", { label: "Allow once" }],
  ["acceptForSession", { label: "Allow for this session" }],
  [
    "cancel",
    {
      label: "Refuse, and stop the turn",
      description: "With a note, Codex goes on from that instead.",
      endsTurn: true,
    },
  ],
]);

/** `decline` has its own button. A decision that we cannot describe is not offered. */
function offersFor(decisions: z.infer<typeof decision>[]): Offer[] {
  return decisions.flatMap((each): Offer[] => {
    const reply = { decision: each };
    const plain = typeof each === "string" && PLAIN_OFFERS.get(each);
    if (plain) return [{ ...plain, value: each, reply }];
    const prefix = ruleForCommand.safeParse(each).data?.acceptWithExecpolicyAmendment.execpolicy_amendment;
    if (prefix) {
      const description = `Codex saves a rule for commands that start with: ${prefix.join(" ")}`;
      return [{ label: "Always allow", value: "acceptWithExecpolicyAmendment", description, reply, isLasting: true }];
    }
    const rule = ruleForHost.safeParse(each).data?.applyNetworkPolicyAmendment.network_policy_amendment;
    return rule
      ? [{ label: `Always ${rule.action} ${rule.host}`, value: `${rule.action}:${rule.host}`, reply, isLasting: true }]
      : [];
  });
}

const decline = () => ({ decision: "decline" });
const reasonOf = (reason: string | null | undefined) => reason && `Codex's reason: ${asCode(reason)}`;
const asJson = (value: unknown) =>
  fenced(
    JSON.stringify(value, (_, field: unknown) => field ?? undefined, 2),
    "json",
  );

const commandRequest = z.object({
  command: text,
  cwd: text,
  reason: text,
  networkApprovalContext: z.object({ host: z.string() }).nullish(),
  additionalPermissions: z.unknown().optional(),
  availableDecisions: z.array(decision).nullish(),
});

export function commandPrompt(params: unknown, maySaveRules = true): Prompt {
  const {
    command,
    cwd,
    reason,
    networkApprovalContext: network,
    additionalPermissions,
    availableDecisions,
  } = commandRequest.parse(params);
  const context = [
    command && excerpt(command, "sh"),
    cwd && `In ${asCode(cwd)}`,
    reasonOf(reason),
    Boolean(additionalPermissions) && `With these extra permissions:\n\n${asJson(additionalPermissions)}`,
  ];
  const title = network ? `Allow Codex to connect to ${network.host}?` : "Allow Codex to run this command?";
  const offers = offersFor(availableDecisions ?? USUAL_DECISIONS).filter(({ isLasting }) => maySaveRules || !isLasting);
  return approval(title, context, offers, decline);
}

export const fileChanges = z.array(
  z.object({ path: z.string(), kind: z.object({ type: z.string(), move_path: text }), diff: z.string() }),
);
export type FileChanges = z.infer<typeof fileChanges>;

/** The request carries no diff. That came earlier, with the item that it names. */
export function fileChangePrompt(params: unknown, changesOf: (itemId: string) => FileChanges | undefined): Prompt {
  const { itemId, reason, grantRoot } = z.object({ itemId: z.string(), reason: text, grantRoot: text }).parse(params);
  const changes = changesOf(itemId);
  const context = [
    changes ? excerpt(changes.map(toDiff).join("\n"), "diff") : "**Codex did not say what it would change.**",
    reasonOf(reason),
    grantRoot && `It also asks to write anywhere under ${asCode(grantRoot)} for the rest of the session.`,
  ];
  return approval("Allow Codex to make these changes?", context, offersFor(USUAL_DECISIONS), decline);
}

/** For a new or deleted file, Codex sends the content in place of a diff. */
function toDiff({ path, kind, diff }: FileChanges[number]): string {
  const body = diff.replace(/\n$/, "");
  if (kind.type === "add") return `--- /dev/null\n+++ ${path}\n${body.replace(/^/gm, "+")}`;
  if (kind.type === "delete") return `--- ${path}\n+++ /dev/null\n${body.replace(/^/gm, "-")}`;
  return `--- ${path}\n+++ ${kind.move_path ?? path}\n${body}`;
}

export function permissionsPrompt(params: unknown): Prompt {
  const { permissions: asked, reason } = z
    .object({ permissions: z.record(z.string(), z.unknown()), reason: text })
    .parse(params);
  const permissions = Object.fromEntries(Object.entries(asked).filter(([, value]) => value !== null));
  const offers = [
    { label: "Allow for this turn", value: "accept", reply: { permissions, scope: "turn" } },
    { label: "Allow for this session", value: "acceptForSession", reply: { permissions, scope: "session" } },
  ];
  const context = [asJson(permissions), reasonOf(reason)];
  return approval("Give Codex these permissions?", context, offers, () => ({ permissions: {}, scope: "turn" }));
}
