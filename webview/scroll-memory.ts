import { useLayoutEffect, useRef } from "preact/hooks";

const REMEMBERED = 300;
const scrolledTo = new Map<string, number>();

/** Props for a box that comes back to where the person left it, whenever it shows the thing of that name. */
export function useScrollMemory(name: string) {
  const ref = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const top = scrolledTo.get(name);
    // By the next frame the toolkit's controls have their text and height, and comments their place.
    if (top) requestAnimationFrame(() => ref.current?.scrollTo({ top }));
  }, [name]);
  const onScroll = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const [oldest = ""] = scrolledTo.set(name, currentTarget.scrollTop).keys();
    if (scrolledTo.size > REMEMBERED) scrolledTo.delete(oldest);
  };
  return { ref, onScroll };
}

export function isInView(element: Element, box: Element): boolean {
  const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
  return inner.bottom > outer.top + 8 && inner.top < outer.bottom - 8;
}
