import type { FromPage } from "../../src/protocol/page-messages";
import type { RowGroup, ToPhone } from "../../src/protocol/phone-messages";
import { element } from "./dom";
import { FormLink } from "./form-link";
import { inboxList } from "./inbox-list";
import { Line } from "./line";
import { credential, unpairedView } from "./pairing";

const LOST = "Not connected. Trying again…";

/** What a paired browser shows around the form: the list, the way back to it, and the state of the connection. */
export class Shell {
  readonly #line: Line;
  readonly #form: FormLink;
  readonly #back = element("button", { className: "link", onclick: () => history.back() });
  readonly #name = element("strong", {}, "Ask User");
  readonly #status = element("span", { className: "status", role: "status" }, "Connecting…");
  readonly #problem = element("p", { className: "problem", role: "alert", hidden: true });
  readonly #list = element("section", { className: "inbox", ariaLabel: "Inbox" });
  #groups: RowGroup[] | undefined;

  constructor(private readonly secret: string) {
    this.#line = new Line(secret, {
      onMessage: (message) => this.#take(message),
      onLost: () => this.#showConnection(LOST),
    });
    this.#form = new FormLink(this.#line, () => this.#draw());
    const bar = element("nav", { className: "bar" }, this.#back, this.#name, this.#status);
    document.body.append(bar, this.#problem, this.#list);

    // A push leads straight to its decision.
    const pushed = new URLSearchParams(location.search).get("decision");
    if (pushed) {
      history.replaceState(null, "", location.pathname);
      this.#form.goTo(pushed);
    }
    addEventListener("popstate", () => void this.#goBack());
    setInterval(() => this.#draw(), 60_000);
    this.#draw();
  }

  fromForm(message: FromPage): void {
    this.#form.fromForm(message);
  }

  #take(message: ToPhone): void {
    switch (message.type) {
      case "hello":
        this.#showConnection(message.device);
        return this.#form.resume();
      case "inbox":
        this.#groups = message.groups;
        return this.#draw();
      case "page":
        if (message.message.type === "problem" && !this.#form.isShown) return this.#showProblem(message.message.text);
        return this.#form.fromEditor(message.message);
      case "closed":
        this.#form.leave();
        return history.state ? history.back() : undefined;
      case "revoked":
        // Another tab may have paired this browser anew.
        if (credential.get() === this.secret) credential.forget();
        sessionStorage.clear();
        this.#groups = undefined;
        // There may be no server left to load the page from again.
        document.title = "Ask User";
        return document.body.replaceChildren(unpairedView());
      case "heartbeat":
        return;
    }
  }

  async #goBack(): Promise<void> {
    if (history.state || !this.#form.isWanted) return;
    const stays = (await this.#form.hasUnsent()) && !confirm("What you typed has not reached the editor. Drop it?");
    if (stays) this.#draw();
    else this.#form.leave();
  }

  #showConnection(text: string): void {
    if (this.#status.textContent !== text) this.#status.textContent = text;
    document.body.classList.toggle("lost", text === LOST);
  }

  #showProblem(text: string | undefined): void {
    this.#problem.textContent = text ?? "";
    this.#problem.hidden = text === undefined;
  }

  #draw(): void {
    const { isShown } = this.#form;
    const waiting = this.#groups?.flatMap(({ rows }) => rows).filter(({ isWaiting }) => isWaiting).length ?? 0;
    document.title = waiting > 0 ? `(${waiting}) Ask User` : "Ask User";
    document.body.classList.toggle("in-form", isShown);
    this.#back.textContent = waiting > 0 ? `‹ Inbox (${waiting})` : "‹ Inbox";
    this.#back.hidden = !isShown;
    this.#name.hidden = this.#list.hidden = isShown;
    if (isShown) {
      this.#showProblem(undefined);
      // So that the phone's own way back leads to the list too.
      if (!history.state) history.pushState("form", "");
    } else if (this.#groups) {
      const actions = {
        open: (key: string) => this.#form.open(key),
        stop: (key: string) =>
          void this.#line
            .send({ type: "stopRun", key })
            .then((outcome) => this.#showProblem(outcome === "arrived" ? undefined : "The run may not have stopped.")),
      };
      this.#list.replaceChildren(...inboxList(this.#groups, actions));
    }
  }
}
