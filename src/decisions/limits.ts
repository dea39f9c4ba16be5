/** Text limits count code points. */
export const LIMITS = {
  id: 128,
  question: 8_000,
  context: 200_000,
  label: 1_000,
  description: 2_000,
  typedText: 100_000,
  options: 200,
  questions: 10,
  comments: 200,
  preview: 20_000,
  images: 5,
  imageBytes: 5 * 1024 * 1024,
  messageBytes: 4 * 1024 * 1024,
  openPerCaller: 100,
  openPerWorkspace: 1_000,
  history: 5_000,
  routineHistory: 500,
} as const;

export function isLongerThan(text: string, codePoints: number): boolean {
  return text.length > codePoints && Array.from(text).length > codePoints;
}

export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}
