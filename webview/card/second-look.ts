import type { RefObject } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { useSettling } from "../guards";

/**
 * Stops a rhythm of allows at a card that deserves it. The first try only shows the part in question, and the second
 * goes through. A key is held back by any mark and by anything out of view. A click is aimed, so only a mark that is
 * out of view holds it back.
 */
export function useSecondLook(box: RefObject<HTMLElement | null>) {
  const [heldBack, setHeldBack] = useState<"key" | "click">();
  const isSettled = useSettling(String(heldBack));
  // After the page has made room for the hint, which takes it from the box.
  useLayoutEffect(() => {
    if (heldBack && box.current) reveal(box.current);
  }, [heldBack]);

  const lets = (gesture: "key" | "click"): boolean => {
    if (heldBack) return isSettled();
    if (!box.current || !deservesLook(box.current, gesture)) return true;
    setHeldBack(gesture);
    return false;
  };
  return { heldBack, lets };
}

function deservesLook(box: HTMLElement, gesture: "key" | "click"): boolean {
  const marked = markedParts(box);
  return gesture === "click" ? marked.some((part) => isCutOff(part, box)) : marked.length > 0 || overflows(box);
}

function reveal(box: HTMLElement): void {
  const hidden = markedParts(box).filter((part) => isCutOff(part, box));
  if (hidden[0]) return hidden[0].scrollIntoView({ block: "nearest" });
  if (markedParts(box).length > 0) return;
  const isAtEnd = box.scrollTop + box.clientHeight >= box.scrollHeight - 1;
  box.scrollBy({ top: (isAtEnd ? -1 : 1) * box.clientHeight * 0.9 });
}

function markedParts(box: HTMLElement): HTMLElement[] {
  return [...box.querySelectorAll<HTMLElement>(".marked")];
}

function overflows(box: HTMLElement): boolean {
  return box.scrollHeight > box.clientHeight + 1;
}

function isCutOff(part: HTMLElement, box: HTMLElement): boolean {
  const [inner, outer] = [part.getBoundingClientRect(), box.getBoundingClientRect()];
  return inner.top < outer.top - 1 || inner.bottom > outer.bottom + 1;
}
