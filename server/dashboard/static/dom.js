// Building pages. Every string becomes a text node, with its invisible
// characters spelled out; nothing is ever parsed as HTML.

export const $ = (selector, root = document) => root.querySelector(selector);

// Controls, direction marks, zero-width characters and odd spaces; but not tab, line feed or space.
const invisible = /([[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]--[\t\n ]]+)/v;

function spell(character) {
  const code = character.codePointAt(0);
  const hex = (digits) => code.toString(16).padStart(digits, "0");
  if (character === "\r") return "\\r";
  return code < 0x80 ? `\\x${hex(2)}` : code <= 0xffff ? `\\u${hex(4)}` : `\\U${hex(8)}`;
}

function inert(text) {
  return text.split(invisible).map((part, i) => {
    if (i % 2 === 0) return part;
    return Object.assign(document.createElement("span"), { className: "escape", textContent: [...part].map(spell).join("") });
  });
}

/** Replaces an element's children with nodes, strings and arrays of them. False and null are skipped. */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) fragment.append(child);
    else if (child || child === 0) for (const part of inert(String(child))) fragment.append(part);
  }
  element.replaceChildren(fragment);
  return element;
}

/** Makes an element: h("a.button", { href }, "Open"). The properties are optional. */
export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  return Object.assign(fill(element, children), properties);
}

/**
 * Makes a list show one element for each item. An element whose key is still
 * there stays in place, so it keeps its focus, its selection and what was typed.
 */
export function sync(list, items, keyOf, build) {
  const keys = new Set(items.map((item) => String(keyOf(item))));
  const kept = new Map();
  for (const child of [...list.children]) {
    if (keys.has(child.dataset.key)) kept.set(child.dataset.key, child);
    else child.remove();
  }
  let next = list.firstElementChild;
  for (const item of items) {
    const element = kept.get(String(keyOf(item))) ?? build(item);
    element.dataset.key = keyOf(item);
    if (element === next) next = next.nextElementSibling;
    else list.insertBefore(element, next);
  }
}

/**
 * Calls the handler for a key, unless it was meant for a field or the browser,
 * or is being held down. A key without a handler goes to other.
 */
export function onKeys(handlers, signal, other) {
  document.addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || $("#app").hidden) return;
    if (event.target.closest("input, textarea, select, dialog")) return;
    const handler = handlers[event.key.toLowerCase()];
    if (!handler) return other?.(event);
    event.preventDefault();
    handler(event);
  }, { signal });
}

let toastTimer;

/** Shows a message for a moment. The tone "hold" is for what did not go as the person meant. */
export function toast(message, tone = "") {
  fill($("#toast"), message).className = tone;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill($("#toast")), tone ? 7000 : 4000);
}

export function heading(title, subtitle, ...controls) {
  return h("header.cluster.spread", h("div", h("h1", title), h("p.muted", subtitle)), controls);
}

export function empty(title, ...advice) {
  return h("div.card.empty", h("h2", title), advice.map((line) => h("p", line)));
}

/** A list of [label, value] pairs, without those whose value is empty. */
export function facts(pairs) {
  return h("dl.facts", pairs.filter(([, value]) => value).map(([label, value]) => [h("dt", label), h("dd", value)]));
}

export function field(label, control) {
  return h("label.field", h("span", label), control);
}

export function select(name, options, value = "") {
  return h("select", { name, value }, Object.entries(options).map(([value, label]) => h("option", { value }, label)));
}

/** The query of an address, without the parameters that are empty. */
export const queryOf = (parameters = {}) => new URLSearchParams(Object.entries(parameters).filter(([, value]) => value));

/** The address of a page, such as link("activity", { rule }). */
export function link(page, parameters) {
  const query = queryOf(parameters);
  return `#/${page}${query.size ? `?${query}` : ""}`;
}
