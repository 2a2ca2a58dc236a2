// The only way that text gets into the page: as a text node, with what is invisible spelled out.

import { visible } from "./visible.js";

const SVG = "http://www.w3.org/2000/svg";

/**
 * `h("a.tab", { href }, "Queue")`. Children may be nested lists. Falsy children and attributes are
 * left out, but for 0, and an attribute that is `true` is set empty.
 */
export const h = (name, ...rest) => build((tag) => document.createElement(tag), name, rest);

export const svg = (name, ...rest) =>
  build((tag) => document.createElementNS(SVG, tag), name, rest);

export function fill(element, ...children) {
  element.replaceChildren();
  return append(element, children);
}

export function append(element, ...children) {
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(visible(String(child)));
  }
  return element;
}

/** Words with the parts between backticks set as code. Only the backticks go. */
export function prose(text) {
  return text.split(/`([^`\n]+)`/).map((part, place) => (place % 2 ? h("code", part) : part));
}

function build(create, name, rest) {
  const [tag, ...classes] = name.split(".");
  const element = create(tag);
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value || value === 0) element.setAttribute(key, value);
  }
  return append(element, rest);
}
