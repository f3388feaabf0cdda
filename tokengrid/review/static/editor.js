// Saves the changes to one invoice, one after the other. Nothing shows as saved until it is.

import * as api from "./api.js";
import { ask } from "./dialogs.js";
import { say } from "./dom.js";
import { Form } from "./form.js";
import { TYPE_PLACE } from "./layout.js";

/** `on` has `data(data)`, for each new state of the invoice, and `focus()`. */
export class Editor {
  data;
  form;
  /** While rows move or the invoice is being left, typing would land in the wrong place. */
  isLocked = false;
  #on;
  #queue = Promise.resolve();
  #foreignChanges = 0;

  constructor(data, on) {
    this.data = data;
    this.#on = on;
    this.form = new Form(data, {
      focus: on.focus,
      leave: (slot) => isNew(slot) && this.enter(slot),
      type: (name) => this.#setType(name),
      addRow: (table, row) => this.addRow(table, row),
      removeRow: (table, row) => this.removeRow(table, row),
    });
  }

  /** Save what is in an input, which may be words `picked` on the page. Resolves to whether it was. */
  enter(slot, picked = null) {
    const text = picked?.text ?? slot.input.value;
    // An input holds one line.
    if (picked) slot.input.value = text.replaceAll("\n", " ");
    const sent = slot.input.value;
    Object.assign(slot, { sent, error: null });
    return this.#inTurn(async () => {
      if (slot.sent !== sent) return false;
      const action = { type: "enter", place: slot.place, text, was: slot.saved, picked };
      const error = await this.#sendAsking(action);
      if (slot.sent !== sent) return !error;
      if (error) slot.error = error.message;
      else if (slot.input.value === sent) this.form.discard(slot);
      else slot.sent = null;
      this.form.showNote();
      return !error;
    });
  }

  async addRow(table, row) {
    if (await this.change({ type: "add_row", table, row })) this.form.focusRow(table, row);
  }

  async removeRow(table, row) {
    if (!(await this.change({ type: "remove_row", table, row }))) return;
    const { rows } = this.data.grids.find((grid) => grid.table === table);
    this.form.focusRow(table, Math.min(row, rows.length - 1));
  }

  /** Something that needs all typing saved first, unless `allowed()` then says no. */
  async change(action, allowed = () => true) {
    if (this.isLocked) return false;
    this.isLocked = true;
    try {
      const seen = this.#foreignChanges;
      if (!(await this.settle()) || !(await allowed())) return false;
      return await this.#inTurn(async () => {
        if (seen === this.#foreignChanges) return !(await this.#send(action));
        say("This invoice was changed in another window. Look at it again first.", "bad");
        return false;
      });
    } finally {
      this.isLocked = false;
    }
  }

  /** Save all typing. If some cannot be, it gets the focus and this resolves to false. */
  async settle() {
    for (const slot of this.form.unsaved().filter(isNew)) this.enter(slot);
    await this.#queue;
    const [slot] = this.form.unsaved();
    if (!slot) return true;
    this.form.focus(slot.place);
    say("Correct this value first, or take it back with Esc.", "bad");
    return false;
  }

  /** Take in what was changed in another window. */
  refresh() {
    return this.#inTurn(() => this.#reload());
  }

  #setType(document_type) {
    const slot = this.form.slot(TYPE_PLACE);
    slot.sent = document_type;
    this.#inTurn(async () => {
      await this.#send({ type: "document_type", document_type });
      this.form.discard(slot);
    });
  }

  #inTurn(work) {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  async #sendAsking(action) {
    const error = await this.#send(action);
    if (!error?.choices.length) return error;
    const choices = error.choices.map(({ value, words }) => [value, words]);
    const meaning = await ask(action.text, choices, error.message);
    return meaning ? this.#send({ ...action, meaning }) : error;
  }

  /** Resolves to the refusal, if there is one. */
  async #send(action) {
    say("Saving…");
    try {
      const { line, revision } = this.data;
      this.#take(await api.act(line.id, revision, action), revision + 1);
      say(action.type === "undo" ? "Undone" : "Saved", "good");
      return null;
    } catch (error) {
      await this.#reload();
      say(`Not saved: ${error.message}`, "bad");
      return error;
    }
  }

  async #reload() {
    const data = await api.form(this.data.line.id).catch(() => null);
    if (data) this.#take(data, this.data.revision);
  }

  #take(data, ownRevision) {
    if (data.revision > ownRevision) {
      this.#foreignChanges += 1;
      // Rows may have moved under what is typed in them.
      for (const slot of this.form.unsaved()) if (slot.place.table) this.form.discard(slot);
    }
    this.data = data;
    this.form.update(data);
    this.#on.data(data);
  }
}

/** Whether its text is neither saved nor on its way. */
export function isNew({ input, saved, sent }) {
  return input.value !== (sent ?? saved);
}
