// Loaded as one, because each entry point of its own would split the code that these share into more small files.
export { revokeDevices } from "./devices";
export { showPairPanel } from "./pair-panel";
export { pauseOrResume } from "./pause-command";
export { sendTestPush, setPushToken } from "./push-commands";
