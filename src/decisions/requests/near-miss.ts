import { distance as editDistance } from "fastest-levenshtein";

const LONGEST_NAME = 40;

/** The valid field that a misspelt, shortened or lengthened name most likely stands for. */
export function fieldMeantBy(name: string, valid: string[]): string | undefined {
  const sent = lettersOf(name.slice(0, LONGEST_NAME));
  const near = valid.flatMap((field) => {
    const ours = lettersOf(field);
    const distance = editDistance(sent, ours);
    const sharesWord = field.split("_").some((word) => word.length > 4 && sent.includes(word));
    const isNear = distance <= ours.length / 3 || sharesWord || (sent.length > 3 && ours.includes(sent));
    return isNear ? [{ field, distance }] : [];
  });
  return near.toSorted((a, b) => a.distance - b.distance)[0]?.field;
}

function lettersOf(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, "");
}
