import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { promisify } from "node:util";

const WINDOWS_LIST = 'Get-CimInstance Win32_Process | % { "$($_.ProcessId) $($_.ParentProcessId)" }';

/** A process, its parent, and so on up. It is empty for one that has ended. */
export async function ancestryOf(pid: number): Promise<number[]> {
  const parentOf = process.platform === "linux" ? parentInProc : await parentsFromList();
  const line: number[] = [];
  for (let at = pid, parent = await parentOf(at); parent !== undefined && !line.includes(at);) {
    line.push(at);
    [at, parent] = [parent, await parentOf(parent)];
  }
  return line;
}

async function parentInProc(pid: number): Promise<number | undefined> {
  const parent = /^PPid:\s*(\d+)/m.exec(await readFile(`/proc/${pid}/status`, "utf8").catch(() => ""))?.[1];
  return parent === undefined ? undefined : Number(parent);
}

async function parentsFromList(): Promise<(pid: number) => Promise<number | undefined>> {
  const [command, args] =
    process.platform === "win32"
      ? ["powershell.exe", ["-NoProfile", "-Command", WINDOWS_LIST]]
      : ["/bin/ps", ["-A", "-o", "pid=", "-o", "ppid="]];
  const { stdout } = await promisify(execFile)(command, args, { windowsHide: true });
  const parents = new Map(
    Array.from(stdout.matchAll(/(\d+) +(\d+)/g), ([, pid, parent]) => [Number(pid), Number(parent)]),
  );
  return async (pid) => parents.get(pid);
}
