import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { freePort } from "../../scripts/ntfy.mjs";
import { root } from "../../scripts/paths.mjs";
import { PAST_THE_GUARD_MS } from "../support/editor/editor-window";
import { until } from "../support/until";

/** WebKitGTK's own browser, driven over WebDriver. Playwright can drive only its own build of WebKit. */
export class WebKit {
  #driver;
  #url = "";

  async start(home) {
    const port = await freePort();
    const { PATH, DISPLAY, XAUTHORITY } = process.env;
    const env = { PATH, DISPLAY, XAUTHORITY, HOME: home };
    this.#driver = spawn("WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore" });
    this.#url = `http://127.0.0.1:${port}/session`;
    await until(() => fetch(this.#url).then(Boolean, () => false), "the driver");
    this.#url += `/${(await this.#post("", { capabilities: {} })).sessionId}`;
    await this.#post("/window/rect", { width: 390, height: 800 });
  }

  async stop() {
    await fetch(this.#url, { method: "DELETE" });
    this.#driver.kill();
    await once(this.#driver, "exit");
  }

  goTo(url) {
    return this.#post("/url", { url });
  }

  reload() {
    return this.#post("/refresh", {});
  }

  evaluate(script, ...args) {
    return this.#post("/execute/sync", { script: `return (${script})(...arguments)`, args });
  }

  /** Resolves with the WebDriver id of the first visible match that has this text. */
  async sees(selector, text = "") {
    // A page that is being replaced fails the script, and the next try sees the new one.
    const look = () => this.evaluate(findVisible, selector, text).catch(() => undefined);
    return Object.values(await until(look, `${selector} with "${text}"`, 30_000))[0];
  }

  async click(selector, text = "") {
    await this.sees(selector, text);
    await delay(PAST_THE_GUARD_MS);
    await this.#post(`/element/${await this.sees(selector, text)}/click`, {});
  }

  /** Types into what has the focus. */
  type(text) {
    const actions = text.split("").flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value })));
    return this.#post("/actions", { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** For a person to look at. Nothing compares them. */
  async keepPicture(name) {
    const { value } = await (await fetch(`${this.#url}/screenshot`)).json();
    writeFileSync(join(root, ".scratch", `webkit-${name}.png`), value, "base64");
  }

  async #post(path, body) {
    const response = await fetch(this.#url + path, { method: "POST", body: JSON.stringify(body) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }
}

function findVisible(selector, text) {
  const isIt = (element) => element.getClientRects().length > 0 && element.textContent.includes(text);
  return [...document.querySelectorAll(selector)].find(isIt);
}
