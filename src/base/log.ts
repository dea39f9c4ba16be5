/** Fixed words only. Text that is built at run time could hold an answer or a secret, and does not type-check. */
type Fixed<Text extends string> = Record<never, never> extends Record<Text, true> ? never : Text;

interface Facts {
  decision?: { key: string };
  window?: { id: string };
  count?: number;
  /** Only its class and code are written: a message can quote what it failed on. */
  error?: unknown;
}

export type Log = <Text extends string>(event: Fixed<Text>, facts?: Facts) => void;

const GENERATED = /^[0-9a-f]{16,24}$/;
const CODE = /^(-?\d{1,6}|E[A-Z_]{1,40})$/;

/** The one logger, for the extension and the bridge. `write` takes a line to wherever it is kept. */
export function createLog(write: (line: string) => void): Log {
  return (event, { decision, window, count, error } = {}) => {
    const code = error instanceof Error && "code" in error ? String(error.code) : "";
    const facts = [
      decision && GENERATED.test(decision.key) && `decision=${decision.key}`,
      window && GENERATED.test(window.id) && `window=${window.id}`,
      typeof count === "number" && `count=${count}`,
      error instanceof Error && `error=${error.constructor.name}`,
      CODE.test(code) && `code=${code}`,
    ];
    write([event, ...facts].filter(Boolean).join(" "));
  };
}
