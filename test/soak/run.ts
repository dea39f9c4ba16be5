// Drives real bridges through the real provider and journal, while the hosting process is killed at random moments.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { bundled } from "../../scripts/bundle.mjs";
import { connectAgent, PROTOCOLS } from "../../scripts/mcp-client.mjs";
import { createScratch } from "../support/scratch";
import { until } from "../support/until";

const [BRIDGES, DECISIONS, KILLS, LIMIT_MS] = [20, 2_000, 100, 15 * 60_000];

await import("../../scripts/build.mjs");
const scratch = createScratch();
const [home, folder] = [scratch.folder("home"), scratch.folder("project")];
const [hostScript, ledger] = [await bundled("test/soak/host.ts"), join(scratch.path, "ledger.jsonl")];

const startHost = () =>
  spawn(process.execPath, [hostScript, home, folder, ledger], { stdio: ["pipe", "inherit", "inherit"] });
let host = startHost();
const agents = await Promise.all(
  Array.from({ length: BRIDGES }, (_, index) => connectAgent({ home, cwd: folder, protocol: PROTOCOLS[index % 3] })),
);
await until(async () => (await agents[0].call("decision_status")).ready, "the host");

const started = Date.now();
const isInTime = () => Date.now() - started < LIMIT_MS;
const receipts = new Map();
let kills = 0;

async function askAll(agent, index) {
  for (let number = 0; number < DECISIONS / BRIDGES && isInTime(); number++) {
    // The work is spread over the kills, so that the last of them still has decisions to hit.
    while (number > (kills + 1) * (DECISIONS / BRIDGES / KILLS) && isInTime()) await delay(5);
    const question = `agent ${index}, question ${number}`;
    // Every agent uses the same ids, and every third question has none.
    const request = { question, decision_id: number % 3 ? `confirm-${number}` : undefined };
    let receipt;
    do receipt = await agent.ask(request);
    while (isInTime() && (["pending", "dismissed"].includes(receipt.status) || receipt.error?.temporary));
    receipts.set(question, receipt);
  }
}

async function killAll() {
  while (kills < KILLS && isInTime()) {
    const before = receipts.size;
    // One kill in ten falls while the host is still starting or loading. The rest fall among answers.
    if (kills % 10 !== 9)
      while (receipts.size === before && receipts.size < (kills + 1) * BRIDGES && isInTime()) await delay(5);
    await delay(Math.random() * (kills % 10 === 9 ? 400 : 120));
    host.kill("SIGKILL");
    await once(host, "exit");
    host = startHost();
    kills++;
  }
}

await Promise.all([killAll(), ...agents.map(askAll)]);
await Promise.all(agents.map((agent) => agent.close()));
host.kill("SIGKILL");
await once(host, "exit");

const events = readFileSync(ledger, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const of = (event) => events.filter((each) => each.event === event);
const givenFor = new Map(of("submitted").map(({ answer, question }) => [answer, question]));
const answered = [...receipts].filter(([, { status }]) => status === "answered");
const forms = new Set(of("shown").map(({ key }) => key));

const faults = {
  lost:
    DECISIONS -
    answered.length +
    of("acknowledged").filter(({ question, answer }) => receipts.get(question)?.answer !== answer).length,
  duplicated:
    forms.size -
    new Set(of("shown").map(({ question }) => question)).size +
    answered.filter(([, { replayed }]) => replayed).length,
  misdelivered: answered.filter(([question, { answer }]) => givenFor.has(answer) && givenFor.get(answer) !== question)
    .length,
  invented: answered.filter(([, { answer }]) => !givenFor.has(answer)).length,
};
console.log(
  `${BRIDGES} bridges, ${receipts.size} decisions, ${kills} kills, ${Math.round((Date.now() - started) / 1000)} s`,
);
console.log(
  `${of("shown").length - forms.size} forms were restored after a kill; ${of("submitted").length - of("acknowledged").length} submits were cut off`,
);
console.log(faults);
scratch.remove();
process.exitCode = kills === KILLS && Object.values(faults).every((count) => count === 0) ? 0 : 1;
