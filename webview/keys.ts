type KeyIntent = { type: "submit" | "later" } | { type: "move"; by: 1 | -1 } | { type: "digit"; digit: number };

/** What a key asks of the form. Plain Enter asks nothing, and keys that belong to an input method are left to it. */
export function intentOf(event: KeyboardEvent): KeyIntent | undefined {
  const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
  // Safari ends the composition before it reports the key that ended it, and marks that key only by this code.
  if (event.isComposing || event.keyCode === 229) return undefined;
  if (ctrlKey || metaKey) return key === "Enter" && !altKey && !shiftKey ? { type: "submit" } : undefined;
  if (altKey)
    return key === "PageUp" || key === "PageDown" ? { type: "move", by: key === "PageUp" ? -1 : 1 } : undefined;
  if (key === "Escape") return { type: "later" };
  const isTyping = target instanceof Element && target.matches("vscode-text-area, vscode-text-field");
  return /^[1-9]$/.test(key) && !isTyping ? { type: "digit", digit: Number(key) } : undefined;
}
