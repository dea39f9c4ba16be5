import { join } from "node:path";

/** The environment of a demo's editor. All that Ask User writes there, agents' configs too, goes into `scratch`. */
export function demoEnvironment(scratch, env) {
  // Set in an editor's own terminal, these would make the new editor a part of that one.
  const inherited = Object.entries(env).filter(([name]) => !/^(VSCODE_|ELECTRON_|CODE_SERVER_|PORT$)/.test(name));
  return {
    ...Object.fromEntries(inherited),
    ASK_USER_HOME: join(scratch, "home"),
    ASK_USER_SETUP_ROOT: join(scratch, "agents"),
  };
}
