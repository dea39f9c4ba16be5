import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import cpp from "highlight.js/lib/languages/cpp";
import csharp from "highlight.js/lib/languages/csharp";
import css from "highlight.js/lib/languages/css";
import dockerfile from "highlight.js/lib/languages/dockerfile";
import go from "highlight.js/lib/languages/go";
import ini from "highlight.js/lib/languages/ini";
import java from "highlight.js/lib/languages/java";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import php from "highlight.js/lib/languages/php";
import python from "highlight.js/lib/languages/python";
import ruby from "highlight.js/lib/languages/ruby";
import rust from "highlight.js/lib/languages/rust";
import sql from "highlight.js/lib/languages/sql";
import typescript from "highlight.js/lib/languages/typescript";
import xml from "highlight.js/lib/languages/xml";
import yaml from "highlight.js/lib/languages/yaml";
import { escape, type Highlight } from "./html";

const LANGUAGES = { bash, cpp, csharp, css, dockerfile, go, ini, java, json, kotlin, php, python, ruby, rust, sql };
for (const [name, language] of Object.entries({ ...LANGUAGES, typescript, xml, yaml }))
  hljs.registerLanguage(name, language);
hljs.registerAliases(["javascript", "js", "jsx", "mjs", "cjs"], { languageName: "typescript" });
hljs.registerAliases(["c", "h"], { languageName: "cpp" });
hljs.registerAliases("shell", { languageName: "bash" });

// A grammar can take quadratic time. So it sees only a piece at once, and colouring ends when its time is up.
const LONGEST_PIECE = 4_000;
const LONGEST_LINE = 500;
const DEEPEST_SPAN = 10;
const ALLOWED_MS = 80;
/** The first use of a grammar compiles it, which must not cost a short text its colours. */
const ALWAYS_COLOURED = 8_000;

/** Colours the code of one rendering. */
export function createHighlight(allowedMs = ALLOWED_MS): Highlight {
  let [spentMs, coloured] = [0, 0];
  return (lines, language) => {
    if (!hljs.getLanguage(language)) return undefined;
    return piecesOf(lines).flatMap((piece) => {
      const isTimeUp = spentMs > allowedMs && coloured > ALWAYS_COLOURED;
      if (isTimeUp || piece.some((line) => line.length > LONGEST_LINE)) return piece.map(escape);
      const started = performance.now();
      const { value } = hljs.highlight(piece.join("\n"), { language, ignoreIllegals: true });
      const html = splitLines(value.replaceAll("&#x27;", "'"));
      spentMs += performance.now() - started;
      coloured += piece.join("").length;
      return html ?? piece.map(escape);
    });
  };
}

function piecesOf(lines: string[]): string[][] {
  const pieces: string[][] = [];
  let length = Infinity;
  for (const line of lines) {
    length += line.length + 1;
    if (length > LONGEST_PIECE) {
      pieces.push([]);
      length = line.length;
    }
    pieces.at(-1)?.push(line);
  }
  return pieces;
}

/** A comment or a string may span lines, and each line must stand alone. */
function splitLines(html: string): string[] | undefined {
  const open: string[] = [];
  const lines: string[] = [];
  for (const line of html.split("\n")) {
    if (open.length > DEEPEST_SPAN) return undefined;
    const carried = open.join("");
    for (const [tag] of line.matchAll(/<[^>]*>/g)) {
      if (tag === "</span>") open.pop();
      else open.push(tag);
    }
    lines.push(carried + line + "</span>".repeat(open.length));
  }
  return lines;
}
