// Every line of every file of a change. Nothing is folded away or cut.

import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { part, saying, tag } from "../parts/controls.js";

const RUN = 100; // lines
const SIGNS = { added: "+", removed: "−" };

export function diffOf({ id, files }, end) {
  if (!files)
    return saying(
      `This is too large to show here, so it cannot be approved here. In a terminal: \`refl review ${id}\``,
      "warning",
    );
  const drawn = files.map(fileOf);
  if (end) drawn.at(-1)?.append(end);
  const title =
    files.length > 1 ? `What changes, in ${count(files.length, "file")}` : "What changes";
  const contents =
    files.length > 1 &&
    h(
      "ul.card.contents",
      files.map((file, at) => entryOf(file, drawn[at])),
    );
  return part(
    title,
    null,
    contents,
    drawn,
    !files.length && h("p.quiet", "Its files were erased."),
  );
}

function entryOf(file, target) {
  const onclick = () => target.scrollIntoView();
  return h("li", h("button.path", { type: "button", onclick }, file.path), marksOf(file));
}

function fileOf(file) {
  return h(
    "div.card.file",
    h("h4", h("span.quiet", file.verb), h("bdi.path", file.path), marksOf(file)),
    inRuns(file.lines.map(lineOf)),
  );
}

/** The browser lays out a whole run only as it comes near, which makes a long file quick. */
function inRuns(lines) {
  return Array.from({ length: Math.ceil(lines.length / RUN) }, (_, at) => {
    const run = lines.slice(at * RUN, (at + 1) * RUN);
    return h(run.length === RUN ? "div.run.whole" : "div.run", run);
  });
}

function marksOf({ traits, added, removed }) {
  return [
    traits.map((trait) => tag(trait, "warning")),
    added > 0 && h("span.plus", `+${added}`),
    removed > 0 && h("span.minus", `−${removed}`),
  ];
}

/** A line's parts alternate between what its counterpart has too, and what differs. */
function lineOf({ kind, number, parts }) {
  const words = parts.map((text, at) => (at % 2 ? h("mark", text) : text));
  return h(
    `div.line.${kind === "note" ? "remark" : kind}`,
    { "data-number": number },
    h("span.sign", SIGNS[kind]),
    h("span.words", words),
  );
}
