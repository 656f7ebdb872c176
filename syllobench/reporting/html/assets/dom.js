// Builds elements. Strings only ever become text nodes, so nothing that a model wrote is parsed as markup.
// The scripts are joined into one module, this one first, so they share their top-level names.

const byId = (id) => document.getElementById(id);
const counted = (number) => number.toLocaleString("en");
const PAGE = JSON.parse(byId("data-page").textContent);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function button(attributes, action, ...children) {
  const element = html("button", { type: "button", ...attributes }, children);
  element.addEventListener("click", action);
  return element;
}

function replace(element, ...children) {
  element.replaceChildren();
  filled(element, {}, children);
}

/** The pieces of a wording such as "All {0} are {1}.", with the values in their places. */
function worded(wording, values) {
  return wording.split(/\{(\d+)\}/).map((piece, place) => (place % 2 ? values[piece] : piece));
}

function clipped(text, most) {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) {
    const value = key(item);
    if (!groups.has(value)) groups.set(value, []);
    groups.get(value).push(item);
  }
  return groups;
}

const inOrder = (values) => [...new Set(values)].sort(new Intl.Collator("en", { numeric: true }).compare);

/** Where no explanation is asked for, a right decision is a full success, and is painted as one. */
function swatch(set, outcome) {
  const paint = outcome === "right_unexplained" && !set.explained ? "right_explained" : outcome;
  return html("i", { class: `swatch ${paint}` });
}

function outcomeTag(set, outcome) {
  return html("span", { class: "outcome" }, swatch(set, outcome), set.outcomes[outcome]);
}
