// The screen of one invoice: what its keys and buttons do, and the way on to the next.

import { Cursor, cursorKeys } from "./cursor.js";
import { ask } from "./dialogs.js";
import { byId, say } from "./dom.js";
import { showDoubts } from "./doubts.js";
import { Editor, isNew } from "./editor.js";
import { bind } from "./keys.js";
import { TYPE_PLACE, keyOf } from "./layout.js";
import * as list from "./list.js";
import { pickByPointer } from "./pointer.js";
import * as viewer from "./viewer.js";

const REJECTIONS = [
  ["duplicate", "It is a duplicate"],
  ["not_an_invoice", "It is not an invoice"],
  ["other", "For another reason"],
];
// A second press or click within this time would confirm an invoice that no one has looked at.
const LEAST_LOOK_MS = 350;
const TIPS = ["To take a value from the page, drag over its words or double-click one."];

let editor = null;
let cursor = null;
let decided = null; // the invoice that was left by confirming or rejecting it, while undo means that
let decidedAt = 0;
let go;

/** `router(id)` shows an invoice, or the list for undefined, and resolves when it has. */
export function start(router) {
  go = router;
}

export function show(data) {
  const own = new Editor(data, {
    data: (next) => (editor === own ? showState(next) : list.update(next.line)),
    focus: pointAtCurrent,
  });
  [editor, cursor, decided] = [own, null, null];
  byId("title").textContent = data.line.file;
  viewer.open(data);
  showState(data, true);
  bind(KEYS, TIPS);
  const [, firstValue] = own.form.slots.values(); // The document type stands before it.
  own.form.focus(doubted()[0] ?? firstValue.place);
  const next = list.nextUndecided(data.line.id);
  if (next !== undefined) viewer.prepare(next).catch(() => {}); // It says why when it is opened.
}

export function close() {
  editor = null;
}

export const refresh = () => editor?.refresh();
export const hasUnsaved = () => Boolean(editor?.form.unsaved().length);

export async function leaveFor(id) {
  if (await editor.settle()) await go(id);
}

function showState(data, opens = false) {
  list.update(data.line);
  showDoubts(data, (place) => editor.form.focus(place), opens);
  viewer.update(data);
  byId("undo").disabled = !data.can_undo;
  byId("previous").disabled = list.neighbour(data.line.id, -1) === undefined;
  byId("next").disabled = list.neighbour(data.line.id, 1) === undefined;
  pointAtCurrent();
}

function pointAtCurrent() {
  if (cursor) endPicking(false);
  if (editor) viewer.point(editor.form.spots(editor.form.current.place));
}

/** The first place of each doubt, then their further ones. */
function doubted() {
  const places = editor.data.doubts.map((doubt) => doubt.places);
  const all = [...places.flatMap((some) => some.slice(0, 1)), ...places.flat()];
  return [...new Map(all.map((place) => [keyOf(place), place])).values()];
}

function nextDoubt() {
  const places = doubted();
  const at = places.map(keyOf).indexOf(keyOf(editor.form.current.place));
  if (places.length) editor.form.focus(places[(at + 1) % places.length]);
}

function onEnter({ target, repeat }) {
  if (target.matches("button, a") && !repeat) return false;
  if (repeat) return;
  const slot = editor.form.current;
  if (isNew(slot) || slot.error) editor.enter(slot);
  else confirm();
}

function onEscape({ target }) {
  const slot = editor.form.current;
  if (slot.input.value !== slot.saved) editor.form.discard(slot);
  else if (target === slot.input) return void leaveFor(undefined);
  editor.form.focus(slot.place);
  say("");
}

/** While something is typed, the key is the browser's, and takes back letters. */
function onUndo({ repeat, shiftKey }) {
  const { input, saved } = editor.form.current;
  if (input.value !== saved) return false;
  if (!repeat && !shiftKey) undo();
}

function confirm() {
  if (Date.now() - decidedAt < LEAST_LOOK_MS) return;
  const choices = [
    ["back", "Go back"],
    ["confirm", "Confirm it anyway"],
  ];
  const isSure = async ({ warning } = editor.data) =>
    !warning || (await ask(warning, choices)) === "confirm";
  decide({ type: "confirm" }, "Confirmed", isSure);
}

async function reject() {
  const why = await ask("Reject this invoice?", REJECTIONS, "It will not be exported for booking.");
  if (why) decide({ type: "reject", why }, "Rejected");
}

async function decide(action, done, allowed) {
  const own = editor;
  const wasDuplicate = own.data.line.duplicate;
  if (!(await own.change(action, allowed))) return;
  const { id, number, file } = own.data.line;
  decidedAt = Date.now();
  own.isLocked = true;
  // What has become of its twin may have changed too.
  if (wasDuplicate) await list.load().catch(() => {});
  await go(list.nextUndecided(id));
  own.isLocked = false;
  if (editor && editor !== own) {
    decided = { id, revision: own.data.revision, since: editor.data.revision };
    byId("undo").disabled = false;
  }
  say(`${done}: ${number || file}`, "good");
}

/** Straight after a decision, it is that which is taken back. */
async function undo() {
  const last = decided;
  if (last?.since === editor.data.revision) {
    await leaveFor(last.id);
    if (editor.data.line.id !== last.id || editor.data.revision !== last.revision) return;
  }
  if (editor.data.can_undo) await editor.change({ type: "undo" });
  else say("There is nothing to undo in this invoice.");
  editor.form.focus(editor.form.current.place);
}

function step(direction) {
  const id = list.neighbour(editor.data.line.id, direction);
  if (id !== undefined) leaveFor(id);
}

/** A scan's words take a moment. They must not go to a value that got the focus meanwhile. */
function taker() {
  const [own, slot] = [editor, editor.form.current];
  return (picked) => {
    if (own !== editor || own.isLocked || slot !== own.form.current) return;
    if (slot.place === TYPE_PLACE) return say("First choose the value that these words are for.");
    slot.input.focus({ preventScroll: true });
    own.enter(slot, picked);
  };
}

async function startPicking() {
  const [own, starting] = [editor, new Cursor()];
  const { value, row } = own.form.spots(own.form.current.place);
  if (!(await starting.start(value ?? row)) || editor !== own) return;
  cursor = starting;
  bind(cursorKeys(cursor, endPicking));
}

function endPicking(taking) {
  const picked = cursor.end();
  cursor = null;
  bind(KEYS, TIPS);
  say("");
  if (taking) taker()(picked);
}

function addRow() {
  const { table, row } = editor.form.current.place;
  const [items] = editor.data.grids;
  editor.addRow(table ?? items.table, table ? row + 1 : items.rows.length);
}

function removeRow() {
  const { table, row } = editor.form.current.place;
  if (table) editor.removeRow(table, row);
}

const inForm = (run) => (event) => (event.target === byId("pages") ? false : run());

const KEYS = [
  {
    keys: { Enter: onEnter },
    does: "Save what you typed. If you typed nothing, confirm the invoice and go to the next",
    brief: "Save, or confirm",
  },
  {
    keys: {
      ArrowUp: inForm(() => editor.form.move(-1)),
      ArrowDown: inForm(() => editor.form.move(1)),
    },
    does: "The value above or below. Tab goes along a line",
    brief: "Move",
  },
  { keys: { "Alt+N": nextDoubt }, does: "The next value in doubt", brief: "Next doubt" },
  { keys: { "Alt+W": startPicking }, does: "Take words from the page", brief: "Take words" },
  { keys: { "Alt+R": reject }, does: "Reject the invoice", brief: "Reject" },
  { keys: { "Ctrl+Z": onUndo }, does: "Undo", brief: "Undo" },
  { keys: { Escape: onEscape }, does: "Take back what you typed, or go to the list" },
  {
    keys: { PageUp: inForm(() => step(-1)), PageDown: inForm(() => step(1)) },
    does: "The previous or next invoice",
  },
  { keys: { "Alt+A": addRow, "Alt+X": removeRow }, does: "Add a line, or remove this one" },
  {
    keys: { "Alt+M": () => editor.form.addColumn(editor.form.current.place.table) },
    does: "Add a missing field, or in a table a missing column",
  },
  {
    keys: {
      "Alt++": () => viewer.zoomBy(1),
      "Alt+-": () => viewer.zoomBy(-1),
      "Alt+0": () => viewer.zoomBy(0),
    },
    does: "Zoom in, out, or to the whole width",
  },
  {
    keys: { "Alt+P": () => byId("pages").focus() },
    does: "Scroll the pages with the arrows, until Esc",
  },
  { keys: { "Alt+T": viewer.turn }, does: "Turn the pages" },
  { keys: { "Alt+S": exportAll }, does: "Export" },
];

export async function exportAll() {
  if (!editor || (await editor.settle())) await list.askToExport();
}

const BUTTONS = { confirm, reject, undo, previous: () => step(-1), next: () => step(1) };
for (const [id, run] of Object.entries(BUTTONS)) byId(id).addEventListener("click", run);
byId("form").addEventListener("beforeinput", (event) => editor.isLocked && event.preventDefault());
pickByPointer(taker);
