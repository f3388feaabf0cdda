// The list of invoices: its filters and search, the progress, and which invoice comes next.

import * as api from "./api.js";
import { exportAll } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { bind } from "./keys.js";

const ROWS_AT_ONCE = 100;
const STATES = {
  open: "To review",
  failed: "Not read",
  passed: "Passed",
  confirmed: "Confirmed",
  rejected: "Rejected",
};

const waits = ({ state }) => state === "open" || state === "failed";
const isDecided = ({ state }) => state === "confirmed" || state === "rejected";
const FILTERS = {
  "To review": waits,
  Duplicates: ({ duplicate }) => duplicate,
  Passed: ({ state }) => state === "passed",
  Confirmed: ({ state }) => state === "confirmed",
  Rejected: ({ state }) => state === "rejected",
  All: () => true,
};

const body = document.querySelector("#list tbody");
const search = byId("search");
let name = "";
let lines = [];
let filter = null;
let order = []; // The ids that the list shows. They stay while a person works through them.

export async function load() {
  const overview = await api.overview();
  ({ name, lines } = overview);
  Object.assign(byId("notice"), { textContent: overview.notice, hidden: !overview.notice });
  if (!filter) choose(lines.some(waits) ? "To review" : "All");
  showProgress();
}

/** Draws the list again only if it has changed, so that it keeps its place. */
export async function refresh() {
  const before = JSON.stringify(lines);
  await load();
  if (JSON.stringify(lines) !== before) draw();
}

export function show() {
  byId("title").textContent = name;
  draw();
  bind(KEYS);
  search.focus();
}

export function update(line) {
  lines[line.id] = line;
  showProgress();
}

/** The id before (-1) or after (1) this one, if there is any. */
export function neighbour(id, step) {
  return step > 0 ? order.find((other) => other > id) : order.findLast((other) => other < id);
}

/** The next id that no one has decided on, from the top again after the last. */
export function nextUndecided(id) {
  const isWanted = (line) => line.id !== id && !isDecided(line) && FILTERS[filter](line);
  const left = order.filter((other) => isWanted(lines[other]));
  return left.find((other) => other > id) ?? left[0];
}

export function askToExport() {
  const waiting = lines.filter(waits);
  const duplicates = waiting.filter(({ duplicate }) => duplicate);
  return exportAll([
    waiting.length ? `Still to review: ${waiting.length}.` : "",
    duplicates.length
      ? `Likely duplicates, which the export does not mark: ${duplicates.length}.`
      : "",
  ]);
}

function choose(title) {
  filter = title;
  draw();
}

function draw() {
  const terms = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = terms.length ? lines.filter((line) => matches(line, terms)) : lines;
  for (const button of byId("filters").children) {
    button.ariaPressed = button.value === filter;
    button.lastChild.textContent = found.filter(FILTERS[button.value]).length.toLocaleString("en");
  }
  order = found.filter(FILTERS[filter]).map(({ id }) => id);
  body.replaceChildren();
  drawMore();
  const isDone = filter === "To review" && !terms.length;
  const empty = isDone ? "Nothing is left to review. You can export now." : "No invoice here.";
  byId("list-end").textContent = order.length ? "" : empty;
}

function matches({ vendor, number, date, total, currency, file, reason }, terms) {
  const text = [vendor, number, date, total, currency, file, reason].join("\n").toLowerCase();
  return terms.every((term) => text.includes(term));
}

function drawMore() {
  const drawn = body.rows.length;
  body.append(...order.slice(drawn, drawn + ROWS_AT_ONCE).map((id) => row(lines[id])));
}

function row(line) {
  const cell = (attributes, ...content) => element("td", attributes, ...content);
  const link = element("a", { href: `#${line.id + 1}` }, line.vendor || "No vendor");
  return element(
    "tr",
    { click: ({ target }) => target === link || link.click() },
    cell({}, link, element("small", { title: line.file }, line.file)),
    cell({}, line.number),
    cell({}, line.date),
    cell({ class: "number" }, line.total && `${line.total} ${line.currency}`),
    cell({}, element("span", { class: `badge ${line.state}` }, STATES[line.state])),
    cell(
      { class: "reason", title: line.reason },
      line.duplicate && element("strong", {}, "Likely a duplicate. "),
      line.reason,
    ),
  );
}

function showProgress() {
  const [done, left] = [lines.filter(isDecided).length, lines.filter(waits).length];
  const [words, bar] = byId("progress").children;
  words.textContent = `${done.toLocaleString("en")} done, ${left.toLocaleString("en")} to review`;
  Object.assign(bar, { max: done + left || 1, value: left ? done : done || 1 });
}

function moveFocus(step) {
  const stops = [search, ...body.querySelectorAll("a")];
  stops[Math.max(stops.indexOf(document.activeElement), 0) + step]?.focus();
}

function moveFilter(step) {
  const titles = Object.keys(FILTERS);
  choose(titles.at((titles.indexOf(filter) + step) % titles.length));
  search.focus();
}

function openFirst({ target, repeat }) {
  if (target !== search && target !== document.body) return false;
  if (!repeat) body.querySelector("a")?.click();
}

const KEYS = [
  { keys: { Enter: openFirst }, does: "Open the invoice", brief: "Open" },
  {
    keys: { ArrowUp: () => moveFocus(-1), ArrowDown: () => moveFocus(1) },
    does: "Go through the list",
    brief: "Move",
  },
  {
    keys: { PageUp: () => moveFilter(-1), PageDown: () => moveFilter(1) },
    does: "Show another group of invoices",
    brief: "Filter",
  },
  { keys: { "Alt+S": askToExport }, does: "Export", brief: "Export" },
];

byId("filters").append(
  ...Object.keys(FILTERS).map((title) =>
    element("button", { value: title, click: () => choose(title) }, `${title} `, element("small")),
  ),
);
search.addEventListener("input", draw);
new IntersectionObserver(([end]) => end.isIntersecting && drawMore(), {
  root: document.querySelector("#list .scroller"),
  rootMargin: "400px",
}).observe(byId("list-end"));
