// Which words of a page a selection holds, and the text and box that they make.

import { say } from "./dom.js";

export async function wordsOf(page) {
  say("Reading the page…");
  try {
    const words = await page.words();
    say(words.length ? "" : "No words were found on this page.");
    return words;
  } catch (error) {
    say(`No words can be taken from this page: ${error.message}`, "bad");
    return [];
  }
}

export function picked(page, words) {
  const gap = (word, at) => (at === 0 ? "" : word.line === words[at - 1].line ? " " : "\n");
  const text = words.map((word, at) => gap(word, at) + word.text).join("");
  return { text, page: page.number, box: around(boxes(words)) };
}

/** The words that a frame touches. One that is high enough must hold their middles. */
export function within(words, frame) {
  return words.filter(({ box }) => {
    const [, level] = middle(box);
    const isFlat = frame[3] - frame[1] < box[3] - box[1];
    return overlap(isFlat ? box : [box[0], level, box[2], level], frame);
  });
}

export function nearest(words, [x, y]) {
  const distances = words.map(({ box }) => Math.hypot(box[0] - x, box[1] - y));
  return distances.indexOf(Math.min(...distances));
}

export function around(all) {
  const edge = (side, extreme) => extreme(...all.map((box) => box[side]));
  return [edge(0, Math.min), edge(1, Math.min), edge(2, Math.max), edge(3, Math.max)];
}

export function middle([left, top, right, bottom]) {
  const point = [(left + right) / 2, (top + bottom) / 2];
  return [...point, ...point];
}

export const boxes = (words) => words.map(({ box }) => box);
export const overlap = (a, b) => a[0] <= b[2] && b[0] <= a[2] && a[1] <= b[3] && b[1] <= a[3];
