// Questions and messages that hold the keyboard until they are closed.

import * as api from "./api.js";
import { element, say } from "./dom.js";

const FORMATS = [
  ["xlsx", "Excel workbook"],
  ["csv", "CSV files"],
];

/** Resolves to the value of the chosen `[value, words]` pair, or to null. */
export async function ask(question, choices, explanation = "") {
  const buttons = choices.map(([value, words]) =>
    element("button", { click: (event) => event.target.closest("dialog").close(value) }, words),
  );
  const list = element("div", { class: "choices" }, ...buttons);
  return (await show(question, explanation && element("p", {}, explanation), list)) || null;
}

export function show(title, ...content) {
  const dialog = element(
    "dialog",
    { "aria-label": title, keydown: moveFocus },
    element("h2", {}, title),
    ...content,
    element("button", { class: "plain close", click: () => dialog.close() }, "Close"),
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.scrollTop = 0; // Its only button may be at its end.
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** `remarks` say what is not finished yet. */
export async function exportAll(remarks) {
  const format = await ask(
    "Export",
    FORMATS,
    ["All invoices, with your corrections.", ...remarks].join(" "),
  );
  if (!format) return;
  say("Exporting…");
  try {
    const files = await api.exportAs(format);
    say(`Exported to ${files[0].name}`, "good");
    await show("Exported", ...files.map(savedFile));
  } catch (error) {
    say(`Not exported: ${error.message}`, "bad");
  }
}

function savedFile({ id, name, path }) {
  async function download() {
    try {
      const href = URL.createObjectURL(await api.exported(id));
      element("a", { href, download: name }).click();
    } catch (error) {
      say(error.message, "bad");
    }
  }
  const button = element("button", { click: download }, "Download a copy");
  return element("p", { class: "saved-file" }, element("span", {}, `Saved as ${path}`), button);
}

function moveFocus(event) {
  // A key that is still held down from opening the dialog must not answer it.
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  buttons.at((buttons.indexOf(document.activeElement) + step) % buttons.length).focus();
}
