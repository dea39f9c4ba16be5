import type { Decision } from "../decisions/lifecycle";

/** By caller id, a tag for each caller that the person could not otherwise tell from another. */
export function sessionTags(decisions: Decision[]): Map<string, string> {
  const lookalikes = new Map<string, Set<string>>();
  for (const { caller } of decisions) {
    const looks = `${caller.label}\n${caller.folder}`;
    lookalikes.set(looks, (lookalikes.get(looks) ?? new Set()).add(caller.id));
  }
  const ids = [...lookalikes.values()].filter(({ size }) => size > 1).flatMap((alike) => [...alike]);
  // The end of the id, because Codex's ids begin with the time.
  return new Map(ids.map((id) => [id, `session …${id.slice(-4)}`]));
}
