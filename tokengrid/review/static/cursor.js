// Taking a value from the page by keyboard.

import { say } from "./dom.js";
import * as viewer from "./viewer.js";
import { around, boxes, middle, nearest, overlap, picked, wordsOf } from "./words.js";

/** A cursor on the words of the pages. It selects those in the frame between its two ends. */
export class Cursor {
  #page;
  #words = [];
  #anchor = 0;
  #at = 0;

  /** Start at the word nearest to `spot`. Resolves to whether there is any. */
  async start(spot) {
    const pages = viewer.readablePages();
    const page = pages.find(({ number }) => number === spot?.page) ?? pages[0];
    if (!page || !(await this.#enter(page))) return false;
    this.#go(nearest(this.#words, spot?.box ?? [0, 0]), false);
    return true;
  }

  moveByWord(step, extend) {
    if (this.#words[this.#at + step]) this.#go(this.#at + step, extend);
  }

  async moveByLine(step, extend) {
    const { line, box } = this.#words[this.#at];
    const next = this.#words.filter((word) => word.line === line + step);
    if (next.length) return this.#go(this.#words.indexOf(next[nearest(next, box)]), extend);
    const page = viewer.readablePages().find(({ number }) => number === this.#page.number + step);
    if (!page || extend || !(await this.#enter(page))) return;
    this.#go(step > 0 ? 0 : this.#words.length - 1, false);
  }

  /** Returns what was selected. */
  end() {
    this.#page.mark("picked", []);
    return picked(this.#page, this.#selected());
  }

  async #enter(page) {
    const words = await wordsOf(page);
    if (!words.length) return false;
    this.#page?.mark("picked", []);
    [this.#page, this.#words] = [page, words];
    return true;
  }

  #go(at, extend) {
    this.#at = at;
    if (!extend) this.#anchor = at;
    const selected = this.#selected();
    const marks = this.#page.mark("picked", boxes(selected));
    viewer.reveal(marks[selected.indexOf(this.#words[at])]);
    say(picked(this.#page, selected).text);
  }

  #selected() {
    const frame = around(boxes([this.#words[this.#anchor], this.#words[this.#at]]));
    return this.#words.filter(({ box }) => overlap(middle(box), frame));
  }
}

/** `end(taking)` is called for Enter and Esc. */
export const cursorKeys = (cursor, end) => [
  {
    keys: {
      ArrowLeft: ({ shiftKey }) => cursor.moveByWord(-1, shiftKey),
      ArrowRight: ({ shiftKey }) => cursor.moveByWord(1, shiftKey),
      ArrowUp: ({ shiftKey }) => cursor.moveByLine(-1, shiftKey),
      ArrowDown: ({ shiftKey }) => cursor.moveByLine(1, shiftKey),
    },
    does: "Move over the words. With Shift, select several",
    brief: "Move, with Shift select",
  },
  { keys: { Enter: () => end(true) }, does: "Take the selected words", brief: "Take" },
  { keys: { Escape: () => end(false) }, does: "Leave the value as it is", brief: "Cancel" },
];
