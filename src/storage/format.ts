/** The version of every stored record. See docs/guarantees.md before changing it. */
export const FORMAT = 1;

export function encode(content: object): string {
  return JSON.stringify({ format: FORMAT, ...content });
}
