// The reasons above the form.

import { byId, element } from "./dom.js";

const root = byId("doubts");

/** The box keeps the height that it `opens` with, so that the inputs below it never move. */
export function showDoubts({ doubts, line }, goTo, opens = false) {
  const items = doubts.map((doubt) => element("li", {}, ...worded(doubt, goTo)));
  if (line.state === "confirmed" || line.state === "rejected") {
    items.unshift(element("li", { class: line.state }, `${line.reason}.`));
  }
  if (!items.length)
    items.push(element("li", { class: "passed" }, "No check fails, and nothing is in doubt."));
  root.replaceChildren(...items);
  root.className = doubts.length ? "open" : line.state === "rejected" ? "rejected" : "passed";
  if (!opens) return;
  root.style.height = "";
  root.style.height = `${root.offsetHeight}px`;
}

function worded({ text, places, invoice }, goTo) {
  if (invoice !== null) return [text, " ", element("a", { href: `#${invoice + 1}` }, "Open it")];
  if (!places.length) return [text];
  return [element("button", { tabindex: -1, click: () => goTo(places[0]) }, text)];
}
