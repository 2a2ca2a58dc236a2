// The reviewer's own version. It is staged as a new change, which is then shown for approval.

import * as api from "../lib/api.js";
import { h } from "../lib/dom.js";
import { labelled } from "../parts/controls.js";
import { ask, submitButton } from "../parts/dialog.js";

/** Resolves to the result of staging, or to undefined if nothing was saved. */
export async function edit(change) {
  const route = `v1/changes/${change.id}`;
  const isMemory = !change.editable[0].startsWith("skills/");
  const area = textArea(isMemory);
  let file, ending;
  const open = async (name) => {
    const { text } = await api.get(`${route}/editable`, { file: name });
    // A text area turns every line ending into a line feed.
    ending = text.includes("\r\n") && !/(?<!\r)\n/.test(text) ? "\r\n" : "\n";
    area.value = isMemory ? text.trimEnd() : text;
    area.setSelectionRange(...Array(2).fill(isMemory ? area.value.length : 0));
    file = name;
  };
  await open(change.editable[0]);
  const menu = h(
    "select.field",
    change.editable.map((path) => new Option(path)),
  );
  menu.addEventListener("change", () => open(menu.value).catch(() => (menu.value = file)));
  area.addEventListener("input", () => (menu.disabled = true)); // or what was typed would be lost
  return ask({
    title: isMemory ? "Edit the lesson" : "Edit the skill",
    body: [
      change.editable.length > 1 && labelled("File", menu),
      labelled(isMemory ? "Its words" : "Its text", area),
      hint("You will see your version before you approve it."),
    ],
    confirm: submitButton("Save"),
    submit: () => api.post(`${route}/edit`, { text: area.value.replaceAll("\n", ending), file }),
    wide: !isMemory,
  });
}

export function textArea(isProse) {
  const attributes = {
    rows: 6,
    required: true,
    autofocus: true,
    spellcheck: String(isProse),
    dir: isProse && "auto",
  };
  return h(isProse ? "textarea.field" : "textarea.field.code", attributes);
}

export function hint(text) {
  const key = /Mac|iP/.test(navigator.platform) ? "⌘" : "Ctrl";
  return h(
    "p.small.quiet",
    text,
    h("span.keys", " ", h("kbd", key), " ", h("kbd", "Enter"), " saves."),
  );
}
