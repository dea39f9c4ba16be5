import type { Edit } from "./config-files";
import { removeJson, setJson } from "./json-edit";
import { SERVER_NAME } from "./server-entry";

export const JSON_SERVER = ["mcpServers", SERVER_NAME];

/** Sets our fields of the server's entry, leaving any that the user added, or removes the entry. */
export function jsonServerEdit(path: string, fields: Record<string, unknown> | undefined, keepDepth = 0): Edit {
  return {
    path,
    change: (text) =>
      fields
        ? Object.entries(fields).reduce((result, [key, value]) => setJson(result, [...JSON_SERVER, key], value), text)
        : removeJson(text, JSON_SERVER, keepDepth),
  };
}
