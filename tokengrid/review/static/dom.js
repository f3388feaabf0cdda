// Builds elements. Strings become text nodes, so no invoice's text is ever read as markup.

export const byId = (id) => document.getElementById(id);

/** Attributes that are `false`, `null` or undefined are left out. A function is a listener. */
export function element(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function shape(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

/** The line at the foot of the window. `mood` is "", "good" or "bad". */
export function say(text, mood = "") {
  Object.assign(byId("status"), { textContent: text, className: mood });
}
