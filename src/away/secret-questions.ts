import { hasSecret } from "../decisions/form";
import type { Decision } from "../decisions/lifecycle";

/** A question that asks for a secret is neither quoted nor answered away from the editor. */
export function staysAtDesk({ form }: Decision): boolean {
  return hasSecret(form);
}
