let areStray = false;

/**
 * When an agent takes a form away from under the person's hands, the keys that follow were meant for that form.
 * No pause proves that they have noticed, so only a click, Tab or going to a decision ends this.
 */
export const strayKeys = {
  expect: (isExpected: boolean) => void (areStray = isExpected),
  get areExpected(): boolean {
    return areStray;
  },
};

document.addEventListener("pointerdown", () => strayKeys.expect(false), { capture: true });
document.addEventListener("keydown", ({ key }) => key === "Tab" && strayKeys.expect(false), { capture: true });
