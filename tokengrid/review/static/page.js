// One page of the document: its picture, its words, and the boxes that are drawn over it.

import * as api from "./api.js";
import { element, shape } from "./dom.js";

export class Page {
  number;
  size; // unknown where the file was not read
  node;
  #invoice;
  #image = element("img", { alt: "", draggable: "false", hidden: true });
  #caption = element("figcaption");
  #layers = {};
  #overlay;
  #words = null;
  #isLarge = null;

  constructor(invoice, number, size) {
    Object.assign(this, { number, size });
    this.#invoice = invoice;
    const face = element("div", { class: "face" }, this.#image);
    const sheet = element("div", { class: "sheet" }, face);
    this.node = element("figure", { "aria-label": `Page ${number}` }, this.#caption, sheet);
    if (size) {
      for (const name of ["print", "values", "band", "focus", "picked", "frame"]) {
        this.#layers[name] = shape("g", { class: name });
      }
      const attributes = { viewBox: `0 0 ${size.width} ${size.height}`, "aria-hidden": "true" };
      this.#overlay = shape("svg", attributes, ...Object.values(this.#layers));
      this.node.style.setProperty("--shape", size.width / size.height);
      face.append(this.#overlay);
    }
  }

  /** Resolves to whether it has a picture. Without one, its words are drawn, or else `values`. */
  async draw(large, values) {
    if (this.#isLarge !== null && (this.#isLarge || !large)) return !this.#image.hidden;
    this.#isLarge = large;
    try {
      const picture = await api.picture(this.#invoice, this.number, large);
      if (picture) return await this.#showPicture(picture);
      this.#caption.textContent = "This file has no picture to show.";
      if (this.size) this.#print(await this.words());
    } catch (error) {
      if (!this.#image.hidden) return true;
      this.#caption.textContent = `No picture: ${error.message}.`;
      if (this.size) this.#print(values);
    }
    return false;
  }

  words() {
    this.#words ??= api.words(this.#invoice, this.number).catch((error) => {
      this.#words = null;
      throw error;
    });
    return this.#words;
  }

  /** Replace the boxes of one layer. Returns their elements. */
  mark(layer, boxes) {
    if (!this.size) return [];
    const margin = layer === "frame" ? 0 : this.size.width / 300;
    const marks = boxes.map(([left, top, right, bottom]) => {
      const [width, height] = [right - left + 2 * margin, bottom - top + 2 * margin];
      return shape("rect", { x: left - margin, y: top - margin, width, height, rx: margin });
    });
    this.#layers[layer].replaceChildren(...marks);
    return marks;
  }

  /** Where a pointer is, in the units of the boxes. */
  point({ clientX, clientY }) {
    const toPage = this.#overlay.getScreenCTM().inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toPage);
    return [x, y];
  }

  async #showPicture(picture) {
    const url = URL.createObjectURL(picture);
    this.#image.src = url;
    await this.#image.decode().catch(() => {}); // It is refused if a sharper one comes first.
    URL.revokeObjectURL(url);
    const { naturalWidth, naturalHeight } = this.#image;
    if (!this.size) this.node.style.setProperty("--shape", naturalWidth / naturalHeight);
    this.#image.hidden = false;
    return true;
  }

  #print(words) {
    const texts = words.map(({ text, box: [left, top, right, bottom] }) => {
      // Glyphs are about half as wide as high. A value of several lines gets smaller ones.
      const size = Math.min(bottom - top, (2 * (right - left)) / text.length);
      const fit = { textLength: right - left, lengthAdjust: "spacingAndGlyphs", "font-size": size };
      return shape("text", { x: left, y: (top + bottom) / 2, ...fit }, text);
    });
    this.#layers.print.replaceChildren(...texts);
  }
}
