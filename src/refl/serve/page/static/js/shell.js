// The frame of a reviewer who is signed in: the tabs, the counts, and the screen of the address.

import { store } from "./change/decisions.js";
import * as address from "./lib/address.js";
import * as api from "./lib/api.js";
import { fill, h, prose } from "./lib/dom.js";
import { number, person } from "./lib/words.js";
import { brand, button, iconButton, iconFor, tag } from "./parts/controls.js";
import { dismiss, forgetDecisions, toast, undoLast } from "./parts/toast.js";
import { Entries } from "./screens/entries.js";
import { showHelp } from "./screens/help.js";
import { History } from "./screens/history.js";
import { Queue } from "./screens/queue.js";
import { Report } from "./screens/report.js";
import { Suggestions } from "./screens/suggestions.js";

const SCREENS = {
  queue: { label: "Queue", Screen: Queue, counted: "pending" },
  suggestions: { label: "Suggestions", Screen: Suggestions, counted: "suggestions" },
  entries: { label: "In force", Screen: Entries },
  history: { label: "History", Screen: History },
  report: { label: "Report", Screen: Report },
};
const POLL = 15_000; // milliseconds

export class Shell {
  #me;
  #name;
  #screen;
  #listening = new AbortController();
  #timer = setInterval(() => this.#count(), POLL);
  #tabs = {};
  #main = h("main");
  #offline;

  /** `signOut` is null for someone who came by a link, and so has no key to come back with. */
  constructor(me, signOut) {
    this.#me = me;
    Object.entries(SCREENS).forEach(([name, { label }], at) => {
      this.#tabs[name] = h(
        "a.tab",
        { href: address.to(name), "data-key": at + 1, onclick: dismiss },
        label,
        tag("", name === "queue" && "accent"),
      );
    });
    const who = [person(me.name), me.user ? `for ${me.user}` : me.place]
      .filter(Boolean)
      .join(" · ");
    const top = h(
      "header.top",
      brand(),
      h("nav", { "aria-label": "Screens" }, Object.values(this.#tabs)),
      h("bdi.who.small", who),
      iconButton("help", "Keys", showHelp, { key: "?" }),
      signOut && button("Sign out", signOut, { look: "plain.small" }),
    );
    const next = signOut
      ? "This page will carry on when it is back."
      : "If it was stopped, run `refl review --web` again.";
    this.#offline = h(
      "div.note.offline",
      { "data-tone": "bad", role: "alert", hidden: true },
      iconFor("bad"),
      h("p", prose(`refl is not answering. ${next}`)),
    );
    fill(document.body, top, this.#offline, toast, this.#main);
    this.#listen();
    this.#drawCounts();
  }

  show() {
    const place = address.current();
    if (!Object.hasOwn(SCREENS, place.screen)) return address.replace(address.to("queue"));
    if (place.screen !== this.#name) {
      this.#screen?.stop();
      this.#name = place.screen;
      this.#screen = new SCREENS[place.screen].Screen(this.#me);
      fill(this.#main, this.#screen.element);
      for (const [name, tab] of Object.entries(this.#tabs))
        tab.ariaCurrent = name === place.screen ? "page" : null;
      document.title = `${SCREENS[place.screen].label} · refl`;
      this.#count();
    }
    this.#screen.show(place);
  }

  press(event) {
    if (event.key === "u") return event.repeat || undoLast();
    return this.#screen?.press?.(event);
  }

  stop() {
    this.#listening.abort();
    this.#screen?.stop();
    clearInterval(this.#timer);
    forgetDecisions();
  }

  #listen() {
    const on = (target, name, listener) =>
      target.addEventListener(name, listener, { signal: this.#listening.signal });
    on(document, "visibilitychange", () => this.#count());
    on(store, "decided", () => this.#count());
    on(store, "undone", () => {
      this.#count();
      this.#screen.reload();
    });
    on(api.connection, "unreached", () => (this.#offline.hidden = false));
    on(api.connection, "reached", () => (this.#offline.hidden = true));
  }

  async #count() {
    if (document.hidden) return;
    const suggestions = this.#name === "suggestions" || this.#me.suggestions === undefined;
    try {
      Object.assign(
        this.#me,
        await api.get("v1/review/overview", { suggestions }, this.#listening.signal),
      );
    } catch {
      return; // the counts stay as they were, and `connection` tells of a server that is gone
    }
    this.#drawCounts();
    this.#screen.counted?.(this.#me);
  }

  #drawCounts() {
    for (const [name, { counted }] of Object.entries(SCREENS)) {
      fill(this.#tabs[name].lastChild, this.#me[counted] > 0 && number(this.#me[counted]));
    }
  }
}
