import fc from "fast-check";

const WORDS = [
  "k",
  "v",
  "k v",
  "  x = 1;",
  "\tend",
  "# old",
  "",
  "'q'",
  '"q"',
  "“q”",
  "it’s",
  "$& $1",
  "é😀",
  "--- a",
  "+++ b",
];

const linesWith = (ends) =>
  fc
    .array(fc.tuple(fc.constantFrom(...WORDS), fc.constantFrom(...ends)), { maxLength: 12, size: "max" })
    .map((lines) => lines.flat().join(""));
const text = fc.oneof(...[["\n"], ["\r\n"], ["\n", "\r\n"], ["\n", "\r\n", " ", "\r"]].map(linesWith));
const file = fc
  .tuple(fc.constantFrom("", "", "", "\uFEFF"), text, fc.constantFrom("", "k"))
  .map((parts) => parts.join(""));
const replacement = fc.oneof(
  fc.constant(""),
  fc.constantFrom(...WORDS),
  text.map((each) => each.slice(0, 20).toWellFormed()),
);

/** A part of the file as the model reads it: with LF, and now and then with straight quotes for curly ones. */
function edit(before, start, length, new_string, isEverywhere, straightens) {
  const characters = Array.from(before.replace("\uFEFF", "").replaceAll("\r\n", "\n"));
  const part = characters
    .slice(start % (characters.length || 1))
    .slice(0, length)
    .join("");
  const old_string = straightens ? part.replace(/[“”]/g, '"').replaceAll("’", "'") : part;
  const isRepeated = characters.join("").split(part).length > 2;
  return { tool: "Edit", before, input: { old_string, new_string, replace_all: isEverywhere || isRepeated } };
}

/** A file's text, or none, and a call of Claude Code's Edit or Write on it. */
export const fileAndCall = fc.oneof(
  {
    weight: 4,
    arbitrary: fc
      .tuple(file, fc.nat(), fc.integer({ min: 1, max: 9 }), replacement, fc.boolean(), fc.boolean())
      .map((args) => edit(...args)),
  },
  fc
    .tuple(fc.option(file, { nil: undefined }), file)
    .map(([before, content]) => ({ tool: "Write", before, input: { content } })),
);
