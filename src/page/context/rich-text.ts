import type { Decision } from "../../decisions/lifecycle";
import type { RichQuestion, ShownContext } from "../../protocol/page-messages";
import { Rendering } from "./html";
import { renderContext, renderWords } from "./markdown";

type Asked = Pick<Decision, "form" | "revises"> & { caller: { folder: string } };

export async function shownContext(asked: Asked, source: string, hasEditor: boolean): Promise<ShownContext> {
  const html = renderContext(source, await renderingFor([source], asked, hasEditor));
  const changes = asked.revises && (await import("./changes")).renderChanges(asked.revises, source);
  return { source, html, changes };
}

export async function richQuestions(asked: Asked, hasEditor: boolean): Promise<RichQuestion[]> {
  const { questions, permission, prompt } = asked.form;
  const previews = questions.flatMap(({ presets }) => presets.flatMap(({ preview }) => preview ?? []));
  const rendering = await renderingFor(previews, asked, hasEditor);
  // A permission's words can hold bare commands, in which no character is a mark. A hook's put those in code spans.
  const isExact = permission && !prompt;
  const words = (text?: string) => (text === undefined || isExact ? undefined : renderWords(text, rendering));
  return questions.map(({ text, presets }) => ({
    text: words(text),
    presets: presets.map(({ description, preview }) => ({
      description: words(description),
      preview: preview && renderContext(preview, rendering),
    })),
  }));
}

/** Loads only what these texts need. */
async function renderingFor(texts: string[], { caller }: Asked, linksFiles: boolean): Promise<Rendering> {
  const hold = (pattern: RegExp) => texts.some((text) => pattern.test(text));
  return new Rendering({
    linksFiles,
    highlight: hold(/(```|~~~) ?\w|^\+\+\+ /m) ? (await import("./highlight")).createHighlight() : undefined,
    pictures: hold(/!\[/) ? await (await import("./pictures")).readPictures(texts, caller.folder) : undefined,
  });
}
