import { defineConfig } from "vitest/config";

const project = (name, groupOrder, options) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], sequence: { groupOrder }, ...options },
});
const withProcesses = { testTimeout: 90_000, hookTimeout: 120_000, expect: { poll: { timeout: 30_000 } } };

export default defineConfig({
  test: {
    projects: [
      project("unit", 0, { testTimeout: 30_000, isolate: false }),
      project("agents", 1, { ...withProcesses, maxWorkers: 3 }),
      // Each file starts an editor and a browser of its own.
      project("extension", 2, { ...withProcesses, testTimeout: 180_000, maxWorkers: 2 }),
      project("e2e", 2, { ...withProcesses, testTimeout: 180_000, maxWorkers: 2 }),
      project("webkit", 3, withProcesses),
    ],
  },
});
