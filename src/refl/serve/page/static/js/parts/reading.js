// Nothing is approved unread: until the end of it has been on the screen, the button scrolls.

import { fill, h } from "../lib/dom.js";
import { button } from "./controls.js";
import { icon } from "./icons.js";

// Milliseconds. Whoever presses again and again to read on must not approve with one too many.
const PAUSE = 500;

/** `end` goes after the last thing that would land, inside something that scrolls. */
export function afterReading(label, key, action) {
  const end = h("span.end");
  const words = h("span", label);
  const arrow = icon("down");
  const control = button(words, null, { look: "primary", key, onclick });
  const scroller = () => end.closest(".scroller, dialog .body");
  let isRead = false;

  const attached = new ResizeObserver(() => {
    if (!scroller()) return;
    attached.disconnect();
    // The margin makes it count also when a long jump has carried it off the top.
    new IntersectionObserver(onSight, {
      root: scroller(),
      rootMargin: "10000000px 0px 2px",
    }).observe(end);
  });
  attached.observe(end);

  function onSight(entries, observer) {
    if (!entries.at(-1).isIntersecting) return fill(words, "Read on").before(arrow);
    observer.disconnect();
    if (arrow.isConnected) setTimeout(allow, PAUSE);
    else allow();
  }

  function allow() {
    isRead = true;
    arrow.remove();
    fill(words, label);
    control.classList.add("read");
  }

  function onclick(event) {
    if (!isRead) scroller().scrollBy(0, scroller().clientHeight * 0.85);
    else if (event.detail < 2) action();
  }

  return { end, control };
}
