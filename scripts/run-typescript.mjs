// Runs a TypeScript file, such as the benchmark, with the arguments that follow it.
import { bundled } from "./bundle.mjs";
import { run } from "./run.mjs";

const [file, ...args] = process.argv.slice(2);
run(process.execPath, [await bundled(file), ...args]);
