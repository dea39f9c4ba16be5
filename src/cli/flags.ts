import { parseArgs, type ParseArgsConfig } from "node:util";
import { hasCode, messageOf } from "../base/errors";
import { UsageError } from "./usage";

const LOOKS_LIKE_A_FLAG = /^--?[a-z][\w-]*(=|$)/i;

/** Node's parser refuses a value that starts with a dash, as a list, a diff or a negative number does. */
export function parseFlags<Config extends ParseArgsConfig & { args: string[] }>(
  config: Config,
): ReturnType<typeof parseArgs<Config>> {
  const args: string[] = [];
  for (const arg of config.args) {
    const takesValue = config.options?.[args.at(-1)?.match(/^--(.+)/)?.[1] ?? ""]?.type === "string";
    args.push(takesValue && !LOOKS_LIKE_A_FLAG.test(arg) ? `${args.pop()}=${arg}` : arg);
  }
  try {
    return parseArgs<Config>({ ...config, args });
  } catch (error) {
    // The rest of that message is advice on positional arguments.
    const message = hasCode(error, "ERR_PARSE_ARGS_UNKNOWN_OPTION")
      ? messageOf(error).replace(/\. To .*/s, "")
      : messageOf(error);
    throw new UsageError(message.replace(/\.?$/, "."));
  }
}
