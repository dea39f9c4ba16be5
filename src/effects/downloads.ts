import type { Call } from "./shell";
import { isShell, programOf } from "./wrappers";

const DOWNLOADER = /^(curl|wget|fetch)$/;
const INTERPRETER = /^(eval|source|\.|fish|node|deno|bun|perl|php|ruby|pwsh|python[\d.]*)$/;

/** The calls that download something which another of the calls runs. */
export function downloadsThatRun(calls: Call[]): Set<Call> {
  const runners = calls.filter(({ words }) => isShell(programOf(words)) || INTERPRETER.test(programOf(words)));
  const fedIn = new Set(runners.flatMap((call) => [...call.substituted, ...(readsScript(call) ? call.piped : [])]));
  const scripts = new Set([
    ...runners.flatMap(({ words, files }) => [...words.slice(1), ...files].map(fileName)),
    ...calls.flatMap(({ words: [program = ""] }) => (program.includes("/") ? fileName(program) : [])),
  ]);
  const savesScript = ({ words, files }: Call) =>
    [...words.slice(1), ...files].some(
      (word) => /^[\w./~$]/.test(word) && scripts.has(fileName(word)) && word !== "/dev/null",
    );
  return new Set(
    calls.filter((call) => DOWNLOADER.test(programOf(call.words)) && (fedIn.has(call) || savesScript(call))),
  );
}

/** With a script of its own, as in `python3 -m json.tool`, an interpreter takes its input as data. */
function readsScript({ words: [, ...args] }: Call): boolean {
  return args.includes("-") || args.includes("-s") || args.every((arg) => arg.startsWith("-") && !/[cem]$/.test(arg));
}

function fileName(path: string): string {
  return programOf([path]);
}
