// The process that the soak test kills: the real window host, journal and provider, and a person who answers at random.
import { appendFileSync } from "node:fs";
import { openWindow, types } from "../support/window";

const [home, folder, ledger] = process.argv.slice(2);
// Written before the step that it names, so a kill cannot hide the step.
const record = (entry) => appendFileSync(ledger, `${JSON.stringify(entry)}\n`);

async function main() {
  const { inbox } = await openWindow({ home, folders: [folder] });
  const handle = (decision) => {
    const { key } = decision;
    const question = decision.form.questions[0].text;
    record({ event: "shown", question, key });
    setTimeout(async () => {
      if (Math.random() < 0.2) await inbox.dismiss(key, "later");
      const answer = `${question} / ${Math.random()}`;
      record({ event: "submitted", question, answer });
      await inbox.submit(key, types(answer));
      record({ event: "acknowledged", question, answer });
    }, Math.random() * 100);
  };
  inbox.open().forEach(handle);
  inbox.onSaved(({ decision, isNew }) => isNew && handle(decision));
}

process.stdin.on("end", () => process.exit()).resume();
void main();
