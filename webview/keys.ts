type KeyIntent =
  | { type: "submit" | "later" }
  | { type: "move"; by: 1 | -1 }
  | { type: "page"; by: 1 | -1 }
  | { type: "digit"; digit: number };

/** What a key asks of the form. Plain Enter asks nothing, and keys that belong to an input method are left to it. */
export function intentOf(event: KeyboardEvent): KeyIntent | undefined {
  const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
  // Safari ends the composition before it reports the key that ended it, and marks that key only by this code.
  if (event.isComposing || event.keyCode === 229) return undefined;
  if (ctrlKey || metaKey) return key === "Enter" && !altKey && !shiftKey ? { type: "submit" } : undefined;
  const isPageKey = key === "PageUp" || key === "PageDown";
  const by = key === "PageUp" ? -1 : 1;
  if (altKey) return isPageKey ? { type: "move", by } : undefined;
  if (key === "Escape") return { type: "later" };
  const isTyping = target instanceof Element && target.matches("vscode-text-area, vscode-text-field");
  if (isTyping) return undefined;
  if (isPageKey) return { type: "page", by };
  return /^[1-9]$/.test(key) ? { type: "digit", digit: Number(key) } : undefined;
}
