import { expect, test } from "vitest";
import { pauseChoices, pauseEndWords } from "../../../src/away/pause-times";

test.each([
  [new Date(2026, 11, 31, 22, 30), ["22:45", "23:00", "23:30", "Fri 00:30", "Fri 02:30", "Fri 08:00"]],
  [new Date(2027, 0, 1, 10, 0), ["10:15", "10:30", "11:00", "12:00", "14:00", "Sat 08:00"]],
  [new Date(2027, 0, 1, 1, 0), ["01:15", "01:30", "02:00", "03:00", "05:00", "08:00"]],
])("at %s the longest pause ends the next morning, and each end on another day names it", (now, ends) => {
  const words = pauseChoices(now).map(({ endFrom }) => pauseEndWords(endFrom(now), now, "en-GB"));
  expect(words.map((each) => each.replace(/\b(\d:)/, "0$1"))).toEqual(ends);
});
