// The keyboard. One table for each screen both runs the keys and lists them.

import { show } from "./dialogs.js";
import { byId, element } from "./dom.js";

// On a Mac, Option types letters, so Control takes the place of Alt.
const IS_MAC = navigator.platform.startsWith("Mac");
const SIGNS = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
  ...(IS_MAC && { Alt: "Control", Ctrl: "⌘" }),
};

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
  const spelt = (name) => name.replace(/\w+/g, (key) => SIGNS[key] ?? key);
  return Object.keys(keys).map((name) => element("kbd", {}, spelt(name)));
}

function nameOf(event) {
  const [control, alt] = IS_MAC ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.altKey];
  // On a keyboard of another script, a letter goes by its place.
  const isForeign = /^\p{L}$/u.test(event.key) && !/\p{Script=Latin}/u.test(event.key);
  const key = isForeign ? event.code.replace("Key", "") : event.key.replace("=", "+");
  const base = key.length === 1 ? key.toUpperCase() : key;
  return (control ? "Ctrl+" : "") + (alt ? "Alt+" : "") + base;
}

document.addEventListener("keydown", (event) => {
  if (!event.key || event.isComposing || document.querySelector("dialog[open]")) return;
  const name = nameOf(event);
  const run = name === "F1" ? showAll : bindings.find(({ keys }) => keys[name])?.keys[name];
  if (run && run(event) !== false) event.preventDefault();
});
byId("all-keys").addEventListener("click", showAll);
