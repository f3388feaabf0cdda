// Taking a value from the page by dragging over its words, or by a double-click on one.

import { byId } from "./dom.js";
import * as viewer from "./viewer.js";
import { around, boxes, picked, within, wordsOf } from "./words.js";

const LEAST_DRAG_PIXELS = 5;

/** `taker()` gives the function that gets the `{ text, page, box }` of a selection made now. */
export function pickByPointer(taker) {
  const root = byId("pages");

  async function pick(page, frame) {
    const take = taker();
    const words = within(await wordsOf(page), frame);
    page.mark("picked", []);
    if (words.length && page.node.isConnected) take(picked(page, words));
  }

  // Scans take a moment to read, so that starts when the pointer comes.
  root.addEventListener("mouseover", ({ target }) =>
    viewer
      .pageOf(target)
      ?.words()
      .catch(() => {}),
  );
  root.addEventListener("dblclick", (event) => {
    const page = viewer.pageOf(event.target);
    if (page) pick(page, [...page.point(event), ...page.point(event)]);
  });
  root.addEventListener("mousedown", (down) => {
    const page = viewer.pageOf(down.target);
    if (!page || down.button !== 0) return;
    down.preventDefault(); // The focus stays with the value.
    const start = page.point(down);
    const frameTo = (event) => around([start, page.point(event)].map((at) => [...at, ...at]));
    let words = [];
    page.words().then(
      (all) => (words = all),
      () => {},
    );
    const drag = new AbortController();
    const follow = (event) => {
      page.mark("frame", [frameTo(event)]);
      page.mark("picked", boxes(within(words, frameTo(event))));
    };
    const end = (up) => {
      drag.abort();
      page.mark("frame", []);
      const distance = Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY);
      if (distance >= LEAST_DRAG_PIXELS) pick(page, frameTo(up));
      else page.mark("picked", []);
    };
    addEventListener("mousemove", follow, { signal: drag.signal });
    addEventListener("mouseup", end, { signal: drag.signal });
  });
}
