/**
 * With its usual settings, this is what nearly every prompt of Codex's asks. It is a note and no mark, because a
 * second key on every card would teach the person to press twice without reading.
 */
export const OUTSIDE_SANDBOX = "Codex may run it outside its sandbox.";
