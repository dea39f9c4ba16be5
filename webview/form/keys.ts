type KeyIntent =
  | { type: "submit" | "later" | "comment" }
  | { type: "move"; by: 1 | -1 }
  | { type: "page"; by: 1 | -1 }
  | { type: "digit"; digit: number };

/** What a key asks of the form. Plain Enter asks nothing, and keys that belong to an input method are left to it. */
export function intentOf(event: KeyboardEvent): KeyIntent | undefined {
  const { key, ctrlKey, metaKey, altKey, shiftKey, target } = event;
  const isTyping = target instanceof Element && target.matches("vscode-text-area, vscode-text-field");
  // Safari ends the composition before it reports the key that ended it, and marks that key only by this code.
  const isInputMethod = event.isComposing || event.keyCode === 229;
  if (isInputMethod && isTyping) return undefined;
  const digit = isTyping || ctrlKey || metaKey || altKey ? undefined : digitOf(event);
  if (digit !== undefined) return { type: "digit", digit };
  if (isInputMethod) return undefined;
  if (ctrlKey || metaKey) return key === "Enter" && !altKey && !shiftKey ? { type: "submit" } : undefined;
  const isPageKey = key === "PageUp" || key === "PageDown";
  const by = key === "PageUp" ? -1 : 1;
  if (altKey) return isPageKey ? { type: "move", by } : undefined;
  if (key === "Escape") return { type: "later" };
  if (isTyping) return undefined;
  if (isPageKey) return { type: "page", by };
  return key.toLowerCase() === "c" ? { type: "comment" } : undefined;
}

/** With an input method or an AZERTY layout, only the key's place tells that it is a digit. */
function digitOf({ key, code, shiftKey }: KeyboardEvent): number | undefined {
  const digit = /^\d$/.exec(key.normalize("NFKC"))?.[0] ?? (shiftKey ? undefined : /^Digit(\d)$/.exec(code)?.[1]);
  return digit === undefined ? undefined : Number(digit);
}
