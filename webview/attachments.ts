import { LIMITS } from "../src/decisions/limits";
import { send } from "./host";

/** Sends pasted or dropped files to the extension, which checks and stores them. */
export async function attach(key: string, files: File[]): Promise<void> {
  for (const file of files) {
    if (file.size > LIMITS.imageBytes) throw new Error(`${file.name} is larger than 5 MB.`);
    const url = await dataUrlOf(file);
    send({ type: "attach", key, base64: url.slice(url.indexOf(",") + 1) });
  }
}

function dataUrlOf(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.addEventListener("load", () => resolve(typeof reader.result === "string" ? reader.result : ""));
    reader.addEventListener("error", () => reject(new Error(`${file.name} could not be read.`)));
    reader.readAsDataURL(file);
  });
}
