// Nothing is approved unread: until the end of it has been on the screen, the button scrolls.

import { fill, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

/** `end` goes after the last thing that would land, inside something that scrolls. */
export function afterReading(label, key, action) {
  const end = h("div.end");
  const words = h("span", label);
  const arrow = icon("down");
  const control = button(words, press, { look: "primary", key });
  let isRead = false;

  // The margin makes it count also when a long jump has carried it off the top.
  const watch = (scroller) => new IntersectionObserver(seen, { root: scroller, rootMargin: "10000000px 0px 2px" });
  const scroller = () => end.closest(".scroller, dialog .body");
  new ResizeObserver((_, self) => {
    if (!scroller()) return;
    self.disconnect();
    watch(scroller()).observe(end);
  }).observe(end);

  function seen(entries, observer) {
    isRead = entries.at(-1).isIntersecting;
    fill(words, isRead ? label : "Read on");
    if (!isRead) return control.prepend(arrow);
    arrow.remove();
    observer.disconnect();
  }

  function press() {
    if (isRead) return action();
    scroller().scrollBy(0, scroller().clientHeight * 0.85);
  }

  return { end, control };
}
