// The inputs of one invoice: what they show, what is typed but not saved, and which has the focus.
//
// Nothing here scrolls or moves an input under the pointer, so a second click hits the same one.

import { ask } from "./dialogs.js";
import { byId, element } from "./dom.js";
import { TYPE_PLACE, keyOf, layOut } from "./layout.js";

const root = byId("form");
const note = element("div", { id: "note" });

/**
 * A slot is `{ place, input, saved, sent, error }`: the text that is on disk, the one that was last
 * sent, and why that was refused. `on` has `focus(slot)`, `leave(slot)`, `type(name)`, `addRow`
 * and `removeRow`.
 */
export class Form {
  slots = new Map();
  current = null; // the slot that has the focus, or had it last
  #on;
  #data;
  #shown = new Set();
  #outline = "";
  #isBuilding = false;

  constructor(data, on) {
    this.#on = on;
    this.update(data);
    root.scrollTop = 0;
  }

  /** Show the server's values. What is being typed stays, unless its value has changed under it. */
  update(data) {
    this.#data = data;
    const doubted = data.doubts.flatMap(({ places }) => places);
    const filled = data.grids.flatMap(({ table, rows }) =>
      rows.flatMap((row) => Object.keys(row).map((name) => ({ name, table }))),
    );
    const header = Object.keys(data.fields).map((name) => ({ name }));
    for (const place of [...header, ...filled, ...doubted]) this.#shown.add(columnKey(place));
    const outline = [this.#shown.size, ...data.grids.map(({ rows }) => rows.length)].join();
    if (outline !== this.#outline) this.#build();
    this.#outline = outline;
    const doubtedKeys = new Set(doubted.map(keyOf));
    for (const [key, slot] of this.slots) this.#fill(slot, doubtedKeys.has(key));
    this.showNote();
  }

  slot(place) {
    return this.slots.get(keyOf(place));
  }

  cell({ name, table, row }) {
    return (table ? this.#grid(table).rows[row] : this.#data.fields)?.[name];
  }

  /** Where on the page to look for this value: its own box, or else its row. */
  spots(place) {
    return {
      value: this.cell(place)?.spot,
      row: place.table && this.#grid(place.table).bands[place.row],
    };
  }

  unsaved() {
    return [...this.slots.values()].filter(({ input, saved }) => input.value !== saved);
  }

  discard(slot) {
    Object.assign(slot, { sent: null, error: null });
    slot.input.value = slot.saved;
    this.showNote();
  }

  focus(place) {
    const { input } = this.slot(place) ?? {};
    input?.focus();
    input?.select?.();
    return Boolean(input);
  }

  /** To the value above (-1) or below (1). In a table, that is in the same column. */
  move(step) {
    const { place } = this.current;
    if (place.table && this.focus({ ...place, row: place.row + step })) return;
    const isElsewhere = (other) => !place.table || other.place.table !== place.table;
    const slots = [...this.slots.values()];
    const at = slots.indexOf(this.current);
    const beyond = step > 0 ? slots.slice(at + 1) : slots.slice(0, at).reverse();
    const next = beyond.find(isElsewhere);
    if (next) this.focus(next.place);
  }

  focusRow(table, row) {
    const slots = [...this.slots.values()];
    const first = slots.find(({ place }) => place.table === table && place.row === row);
    this.focus((first ?? this.current).place);
  }

  async addColumn(table) {
    const columns = table ? this.#grid(table).columns : this.#data.groups.flatMap((g) => g.columns);
    const hidden = columns.filter((column) => !this.#isShown(table, column));
    const choices = hidden.map(({ name, label }) => [name, label]);
    const name = await ask(table ? "Add a column" : "Add a field", choices);
    if (!name) return;
    const row = table && this.current.place.table === table ? this.current.place.row : 0;
    this.#shown.add(columnKey({ name, table }));
    this.update(this.#data);
    this.focus({ name, table, row });
  }

  /** Marks what was refused. The note floats under the current input, and pushes nothing aside. */
  showNote() {
    for (const { input, error } of this.slots.values()) input.ariaInvalid = error ? "true" : null;
    if (!this.current) return;
    const { input, place, error } = this.current;
    const cell = this.cell(place);
    const isCutOff = input.scrollWidth > input.clientWidth;
    note.textContent = error ?? [isCutOff && cell?.text, cell?.note].filter(Boolean).join(" · ");
    note.className = error ? "bad" : "";
    if (input.nextSibling !== note) input.after(note);
  }

  #fill(slot, isDoubted) {
    const cell = this.cell(slot.place);
    const text = slot.place === TYPE_PLACE ? this.#data.document_type : (cell?.text ?? "");
    const isTyping = slot.input.value !== slot.saved && slot.input.value !== slot.sent;
    if (text !== slot.saved && !(isTyping && slot.sent !== null)) {
      Object.assign(slot, { sent: null, error: null });
      slot.input.value = text;
    }
    slot.saved = text;
    slot.input.classList.toggle("doubted", isDoubted);
    slot.input.classList.toggle("corrected", Boolean(cell?.corrected));
  }

  #build() {
    const [before, hadFocus, top] = [
      this.slots,
      root.contains(document.activeElement),
      root.scrollTop,
    ];
    this.slots = new Map();
    const types = Object.entries(this.#data.document_types);
    const select = element(
      "select",
      { "aria-label": "Document type", change: () => this.#on.type(select.value) },
      ...types.map(([value, words]) => element("option", { value }, words)),
    );
    this.#isBuilding = true;
    root.replaceChildren(
      ...layOut(this.#data, {
        select: this.#slot(TYPE_PLACE, select, before),
        input: (place, label, column) => this.#slot(place, newInput(label, column), before),
        shown: (table, column) => this.#isShown(table, column),
        addColumn: (table) => this.addColumn(table),
        addRow: this.#on.addRow,
        removeRow: this.#on.removeRow,
      }),
    );
    this.#isBuilding = false;
    root.scrollTop = top;
    const [first] = this.slots.values();
    this.current = (this.current && this.slot(this.current.place)) ?? first;
    if (hadFocus && before.size) this.current.input.focus({ preventScroll: true });
  }

  #slot(place, input, before) {
    const slot = before.get(keyOf(place)) ?? { place, input, saved: "", sent: null, error: null };
    this.slots.set(keyOf(place), slot);
    if (slot.input !== input) return slot.input;
    input.addEventListener("focus", () => {
      this.current = slot;
      this.showNote();
      this.#on.focus(slot);
    });
    input.addEventListener("blur", () => {
      // Looking into another window does not end the typing.
      if (!this.#isBuilding && document.activeElement !== input) this.#on.leave(slot);
    });
    return input;
  }

  #isShown(table, { name, is_usual }) {
    return is_usual || this.#shown.has(columnKey({ name, table }));
  }

  #grid(table) {
    return this.#data.grids.find((grid) => grid.table === table);
  }
}

const columnKey = ({ name, table }) => keyOf({ name, table });

function newInput(label, { is_number }) {
  return element("input", {
    class: is_number && "number",
    "aria-label": label,
    "aria-describedby": "note",
    autocomplete: "off",
    // Some browsers send what they check to their makers.
    spellcheck: "false",
  });
}
