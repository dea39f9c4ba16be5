import { join } from "node:path";
import { unlessItFails } from "../../base/errors";
import { readIfPresent } from "../../base/files";

/**
 * The title in a session's folder. One line of YAML is not worth a parser in every hook. A title of several lines is a
 * copy of the first prompt, which the session shows anyway.
 */
export async function titleIn(sessionFolder: string): Promise<string | undefined> {
  const yaml = await readIfPresent(join(sessionFolder, "workspace.yaml"));
  const value = /^name: ([^|>].*)/m.exec(yaml ?? "")?.[1];
  if (value?.startsWith('"')) return unlessItFails(() => String(JSON.parse(value)));
  return value?.startsWith("'") ? /^'(.*)'$/.exec(value)?.[1]?.replaceAll("''", "'") : value;
}
