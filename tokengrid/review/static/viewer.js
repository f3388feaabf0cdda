// The document's pages beside the form: zoom, and showing where a value stands.

import * as api from "./api.js";
import { byId } from "./dom.js";
import { Page } from "./page.js";

const ZOOMS = [0.5, 0.75, 1, 1.5, 2, 3, 4];
// A page that is shown wider than this needs the larger picture.
const SHARP_PIXELS = 1500;
const MARGIN_PIXELS = 40;

const root = byId("pages");
let pages = [];
let data = null;
let zoom = 1;
let turns = 0;
let focusMark = null;
const inView = new Set();
const observer = new IntersectionObserver(seen, { root, rootMargin: "300px" });

export function open(newData) {
  observer.disconnect();
  inView.clear();
  root.replaceChildren();
  root.scrollTo(0, 0);
  [data, pages, focusMark] = [newData, [], null];
  turnTo(0);
  for (const [number, size] of Object.entries(data.pages)) addPage(Number(number), size);
  byId("page-count").textContent = pages.length > 1 ? `${pages.length} pages` : "";
  if (!pages.length) addPage(1, null);
}

export function update(newData) {
  data = newData;
  inView.forEach(draw);
}

/** Have the first page of another invoice drawn, so that it is there at once. */
export async function prepare(id) {
  const [first = 1] = Object.keys((await api.form(id)).pages);
  await api.picture(id, first, needsLarge());
}

/** Light a value's box and its row's, and bring them into view. */
export function point({ value, row }) {
  focusMark = null;
  for (const page of pages) {
    const on = (spot) => (spot?.page === page.number ? [spot.box] : []);
    const [rowMark] = page.mark("band", on(row));
    const [valueMark] = page.mark("focus", on(value));
    focusMark = valueMark ?? focusMark ?? rowMark;
  }
  if (focusMark) reveal(focusMark);
}

/** Scrolls the pages alone, and only if the element is not in view. */
export function reveal(node, always = false) {
  const [box, view] = [node.getBoundingClientRect(), root.getBoundingClientRect()];
  const hiddenDown = box.top < view.top + MARGIN_PIXELS || box.bottom > view.bottom - MARGIN_PIXELS;
  const hiddenAcross = box.left < view.left || box.right > view.left + root.clientWidth;
  root.scrollBy(
    always || hiddenAcross ? (box.left + box.right - view.left - view.right) / 2 : 0,
    always || hiddenDown ? (box.top + box.bottom - view.top - view.bottom) / 2 : 0,
  );
}

/** One step in (1) or out (-1), or back to the window's width (0). */
export function zoomBy(step) {
  const [before, wasShown] = [zoom, focusMark && isInView(focusMark)];
  zoom = step ? (ZOOMS[ZOOMS.indexOf(zoom) + step] ?? zoom) : 1;
  const middle = (offset, extent) => ((offset + extent / 2) * zoom) / before - extent / 2;
  const target = [
    middle(root.scrollLeft, root.clientWidth),
    middle(root.scrollTop, root.clientHeight),
  ];
  root.style.setProperty("--zoom", zoom);
  byId("zoom-fit").textContent = `${zoom * 100}%`;
  if (wasShown) reveal(focusMark, true);
  else root.scrollTo(...target);
  inView.forEach(draw);
}

/** A quarter turn clockwise, for a scan that lies on its side. */
export function turn() {
  turnTo((turns + 1) % 4);
  if (focusMark) reveal(focusMark);
}

/** The pages on which words can be picked. */
export const readablePages = () => pages.filter(({ size }) => size);

export const pageOf = (node) => readablePages().find((page) => page.node.contains(node));

const needsLarge = () => root.clientWidth * zoom * devicePixelRatio > SHARP_PIXELS;

function turnTo(quarters) {
  turns = quarters;
  root.style.setProperty("--turns", turns);
  root.classList.toggle("sideways", turns % 2 === 1);
}

function addPage(number, size) {
  const page = new Page(data.line.id, number, size);
  pages.push(page);
  root.append(page.node);
  observer.observe(page.node);
}

function seen(entries) {
  for (const { target, isIntersecting } of entries) {
    const page = pages.find(({ node }) => node === target);
    if (!page) continue;
    if (isIntersecting) inView.add(page);
    else inView.delete(page);
  }
  inView.forEach(draw);
}

async function draw(page) {
  const values = placedValues().filter((value) => value.page === page.number);
  page.mark(
    "values",
    values.map(({ box }) => box),
  );
  const hasPicture = await page.draw(needsLarge(), values);
  // A file that was not read is paged through until there is no more.
  if (page.size || page !== pages.at(-1)) return;
  if (hasPicture) addPage(page.number + 1, null);
  else if (page.number > 1) page.node.remove();
}

function placedValues() {
  const rows = [data.fields, ...data.grids.flatMap((grid) => grid.rows)];
  const cells = rows.flatMap(Object.values).filter(({ spot }) => spot);
  return cells.map(({ text, spot }) => ({ text, ...spot }));
}

function isInView(node) {
  const [box, view] = [node.getBoundingClientRect(), root.getBoundingClientRect()];
  return box.bottom > view.top && box.top < view.bottom;
}

for (const [id, step] of Object.entries({ "zoom-in": 1, "zoom-out": -1, "zoom-fit": 0 })) {
  byId(id).addEventListener("click", () => zoomBy(step));
}
byId("turn").addEventListener("click", turn);
// The focus stays with the value.
byId("zoom").addEventListener("mousedown", (event) => event.preventDefault());
