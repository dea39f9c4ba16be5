import { readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { hasCode } from "./errors";

/** A process id means something only in its own space, and a container has another than the editor. */
export interface ProcessRef {
  pid?: number;
  pidSpace?: string;
}

let pidSpace: string | undefined;

export function thisProcessRef(): Required<ProcessRef> {
  try {
    pidSpace ??= `${hostname()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    pidSpace = process.platform;
  }
  return { pid: process.pid, pidSpace };
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    // A sandbox may forbid the signal, but it could only do so for a process that is there.
    return hasCode(error, "EPERM");
  }
}

export function fateOf({ pid, pidSpace: space }: ProcessRef): "running" | "gone" | "unknown" {
  if (pid === undefined || (space !== undefined && space !== thisProcessRef().pidSpace)) return "unknown";
  return isRunning(pid) ? "running" : "gone";
}
