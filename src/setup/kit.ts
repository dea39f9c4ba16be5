// What an agent's file imports, on first use, to describe its set-up.
export { codexFlag, dayLongCommand, skillEdits, stateOf } from "./agent-setup";
export { withConfig } from "./config-files";
export { getJson, setJsonItem } from "./json-edit";
export { JSON_SERVER, jsonServerEdit } from "./json-server";
export { SERVER_NAME, serverCommand } from "./server-entry";
