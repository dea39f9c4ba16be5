import { askUserHome } from "../base/home";
import { applyChanges, isReadOnly, planChanges } from "../setup/config-files";
import { connectableAgents } from "./agents";

/** Makes safe what an earlier release wrote into the agents' configs. A changed file is backed up first. */
export async function repairConfigs(): Promise<void> {
  const repairs = (await connectableAgents()).flatMap((agent) => agent.repairs ?? []);
  for (const change of await planChanges(repairs))
    if (!(await isReadOnly(change.edit.path))) await applyChanges([change], askUserHome());
}
