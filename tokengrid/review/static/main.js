// Shows the list or one invoice, by the address: #7 is the seventh result.

import * as api from "./api.js";
import { byId, say } from "./dom.js";
import * as invoice from "./invoice.js";
import * as list from "./list.js";

let latest = 0;

function go(id) {
  history.pushState(null, "", id === undefined ? "#" : `#${id + 1}`);
  return show();
}

async function show(isListFresh = false) {
  const turn = ++latest;
  const number = Number(location.hash.slice(1));
  try {
    const data = number ? await api.form(number - 1) : null;
    if (!data && !isListFresh) await list.load();
    if (turn !== latest) return;
    say("");
    byId("list").hidden = Boolean(data);
    byId("invoice").hidden = byId("back").hidden = !data;
    if (data) return invoice.show(data);
    invoice.close();
    list.show();
  } catch (error) {
    // With no screen yet, an address that names no invoice leads to the list.
    if (number && byId("list").hidden && byId("invoice").hidden) await go(undefined);
    say(error.message, "bad");
  }
}

/** Another tab or another tool may have been at work meanwhile. */
async function catchUp() {
  if (byId("list").hidden) await invoice.refresh();
  else await list.refresh().catch(() => {});
}

invoice.start(go);
byId("back").addEventListener("click", () => invoice.leaveFor(undefined));
byId("export").addEventListener("click", invoice.exportAll);
addEventListener("hashchange", () => show());
addEventListener("focus", catchUp);
addEventListener("beforeunload", (event) => invoice.hasUnsaved() && event.preventDefault());

try {
  await list.load();
  await show(true);
} catch (error) {
  say(error.message, "bad");
}
