// Line drawings on a grid of 16.

import { svg } from "../lib/dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const PATHS = {
  back: "M10 3L5 8l5 5",
  check: "M3 8.5l3.5 3.5L13 4.5",
  close: "M4 4l8 8M12 4l-8 8",
  down: "M8 3v10M4 9l4 4l4-4",
  filter: "M2.5 4h11M4.5 8h7M6.5 12h3",
  help: `${RING}M6.2 6.3a1.8 1.8 0 1 1 2.6 1.6c-.5.3-.8.6-.8 1.1M8 11.3v.01`,
  info: `${RING}M8 7.5v3.5M8 5.1v.01`,
  reason: "M2.5 3h11v8H7l-3 2.5V11H2.5zM5.5 7h5",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 0 0 0-9M10.5 10.5l3 3",
  stop: `${RING}M3.6 3.6l8.8 8.8`,
  tray: "M2 9l1.75-5.5h8.5L14 9v3.5H2zM2 9h3.5l.75 1.5h3.5L10.5 9H14",
  warning: "M8 2.25L14.25 13.25H1.75zM8 6.75v2.5M8 11.25v.01",
};

export const icon = (name) =>
  svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: PATHS[name] }));
