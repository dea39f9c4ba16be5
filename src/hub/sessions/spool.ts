import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { TEMPORARY_SUFFIX } from "../../base/files";
import { encode } from "../../base/versioned";
import type { Report } from "../../sessions/report";
import { SESSION_LIMITS, shortened } from "../../sessions/session";
import { REPORT_VERSION } from "../../storage/versions";
import { closedFor, Terms } from "../terms";

const KEEP_MS = SESSION_LIMITS.days * 86_400_000;
const MOST_REPORTS = 2_000;
let written = 0;

export function spoolFolder(terms: Terms): string {
  return join(terms.folder, "reports");
}

/**
 * Leaves a report in a folder that the hub watches. So an agent never waits for the hub, and what happens while the
 * editor reloads or is closed is known when it is back. Nothing is written for an editor that has long been closed.
 */
export function spoolReport(home: string, report: Report): void {
  const terms = Terms.ofAllMachines(home).find((each) => {
    const term = each.newest();
    return term && closedFor(term) < KEEP_MS;
  });
  if (!terms) return;
  const folder = spoolFolder(terms);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const earlier = readdirSync(folder).sort();
  const oldestKept = nameAt(Date.now() - KEEP_MS);
  for (const [at, name] of earlier.entries())
    if (at <= earlier.length - MOST_REPORTS || name < oldestKept) rmSync(join(folder, name), { force: true });

  const { event } = report;
  const content = { ...report, event: "text" in event ? { ...event, text: shortened(event.text) } : event };
  // The names sort by time, and within one process and millisecond by the order of writing.
  const file = join(folder, `${nameAt(report.at)}-${nameAt(written++)}-${randomBytes(4).toString("hex")}.json`);
  writeFileSync(file + TEMPORARY_SUFFIX, encode(REPORT_VERSION, content), { mode: 0o600 });
  renameSync(file + TEMPORARY_SUFFIX, file);
}

function nameAt(number: number): string {
  return String(Math.floor(number)).padStart(15, "0");
}
