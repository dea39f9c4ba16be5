import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { visible } from "../src/base/visible-text";
import type { ShownContext } from "../src/protocol/page-messages";
import { send } from "./host";

const HUGE_HTML = 20_000;
const REMEMBERED = 100;

/** How far the person has read in each decision that they left. */
const scrolledTo = new Map<string, number>();

/** `html` comes from the extension's Markdown renderer, which escapes all of the agent's text. */
export function Context({ decisionKey, html, source }: ShownContext & { decisionKey: string }) {
  const [showsSource, setShowsSource] = useState(false);
  const section = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    const top = scrolledTo.get(decisionKey);
    if (top) section.current?.scrollTo({ top });
  }, [decisionKey]);

  const remember = ({ currentTarget }: { currentTarget: HTMLElement }) => {
    const [oldest = ""] = scrolledTo.set(decisionKey, currentTarget.scrollTop).keys();
    if (scrolledTo.size > REMEMBERED) scrolledTo.delete(oldest);
  };

  return (
    <section
      ref={section}
      class={html.length > HUGE_HTML ? "context huge" : "context"}
      aria-label="Context"
      tabIndex={0}
      onClick={followLink}
      onScroll={remember}
    >
      <button
        class="link view"
        title="Markdown can hide characters, such as * and \"
        onClick={() => setShowsSource(!showsSource)}
      >
        {showsSource ? "Formatted" : "As sent"}
      </button>
      {showsSource ? (
        <pre class="source">{visible(source)}</pre>
      ) : (
        <div class="markdown" dangerouslySetInnerHTML={{ __html: html }} />
      )}
    </section>
  );
}

/** The form's context, if it is longer than its box. */
export function scrollingContext(): Element | undefined {
  const context = document.querySelector(".form .context");
  return context && context.scrollHeight > context.clientHeight ? context : undefined;
}

export function scrollContext(pages: number): void {
  const context = scrollingContext();
  context?.scrollBy({ top: pages * context.clientHeight * 0.9 });
}

function followLink(event: MouseEvent): void {
  const href = event.target instanceof Element ? event.target.closest("a")?.dataset.href : undefined;
  if (href === undefined) return;
  event.preventDefault();
  event.stopPropagation();
  send({ type: "link", href });
}
