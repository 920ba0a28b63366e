// Small helpers. Whatever the run says is shown as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

export function element(name, attributes, ...children) {
  const made = set(document.createElement(name), attributes);
  made.append(...children);
  return made;
}

export function shape(name, attributes, text = "") {
  const made = set(document.createElementNS("http://www.w3.org/2000/svg", name), attributes);
  made.textContent = text;
  return made;
}

const drawnFrom = new Map();

// Gives an element the children that `build` makes of `data`, unless it has them already.
export function fill(id, data, build) {
  const key = JSON.stringify(data);
  if (drawnFrom.get(id) !== key) byId(id).replaceChildren(...build(data));
  drawnFrom.set(id, key);
}
