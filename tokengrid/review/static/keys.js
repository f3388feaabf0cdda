// The keyboard. One table for each screen both runs the keys and lists them.

import { show } from "./dialogs.js";
import { byId, element } from "./dom.js";

const SIGNS = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

let bindings = [];
let tips = [];

/**
 * Each binding is `{ keys, does, brief }`. `keys` maps a name such as "Alt+R" to a function, which
 * returns false to leave the key to the browser. Those with a `brief` stand in the footer.
 */
export function bind(newBindings, newTips = []) {
  [bindings, tips] = [newBindings, newTips];
  const shown = bindings.filter(({ brief }) => brief);
  byId("keys").replaceChildren(...shown.map((one) => element("li", {}, ...caps(one), one.brief)));
}

function showAll() {
  const rows = bindings.flatMap((binding) => [
    element("dt", {}, ...caps(binding)),
    element("dd", {}, binding.does),
  ]);
  show("Keys", element("dl", {}, ...rows), ...tips.map((tip) => element("p", {}, tip)));
}

function caps({ keys }) {
  const spelt = (name) => name.replace(/\w+$/, (key) => SIGNS[key] ?? key);
  return Object.keys(keys).map((name) => element("kbd", {}, spelt(name)));
}

function nameOf(event) {
  // On a Mac, Option turns a letter into another character, so the key's place must do.
  const isPlain = /^[\w+=-]+$/.test(event.key) && event.key !== "Dead";
  const key = event.altKey && !isPlain ? event.code.replace(/^Key|^Digit/, "") : event.key;
  const base = { "=": "+", Equal: "+", Minus: "-" }[key] ?? key;
  const control = event.ctrlKey || event.metaKey ? "Ctrl+" : "";
  return control + (event.altKey ? "Alt+" : "") + (base.length === 1 ? base.toUpperCase() : base);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || document.querySelector("dialog[open]")) return;
  const name = nameOf(event);
  const run = name === "F1" ? showAll : bindings.find(({ keys }) => keys[name])?.keys[name];
  if (run && run(event) !== false) event.preventDefault();
});
byId("all-keys").addEventListener("click", showAll);
