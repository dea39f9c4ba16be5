import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { findBrowser } from "../../scripts/browser.mjs";

/** Runs in the browser. */
async function toWebp(png) {
  const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: image.width, height: image.height });
  canvas.getContext("2d").drawImage(image, 0, 0);
  return canvas.toDataURL("image/webp", 0.85).split(",")[1];
}

/** Screenshots come as PNG. They take half the room as WebP, which counts for those in the `.vsix`. */
export async function convertToWebp(from, to) {
  const browser = await chromium.launch({ executablePath: findBrowser() });
  try {
    const page = await browser.newPage();
    for (const name of readdirSync(from)) {
      const webp = await page.evaluate(toWebp, readFileSync(join(from, name), "base64"));
      writeFileSync(join(to, name.replace(/png$/, "webp")), webp, "base64");
    }
  } finally {
    await browser.close();
  }
}
