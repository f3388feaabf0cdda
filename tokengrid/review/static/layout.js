// The form's elements: header fields in groups, then the tables. They hold no values yet.

import { element } from "./dom.js";

/** One string for a header field or a table's cell. */
export const keyOf = ({ name, table, row }) => JSON.stringify([table ?? null, row ?? 0, name]);

/** The document type's place, as the server names it in a doubt. */
export const TYPE_PLACE = { name: "" };

/**
 * `parts` gives the `input(place, label, column)`s and the type's `select`, says which columns are
 * `shown(table, column)`, and has what the buttons do: `addColumn`, `addRow` and `removeRow`.
 */
export function layOut(form, parts) {
  const groups = form.groups.map((group, at) => {
    const fields = group.columns
      .filter((column) => parts.shown(null, column))
      .map((one) => labelled(one.label, parts.input({ name: one.name }, one.label, one)));
    if (at === 0) fields.unshift(labelled("Document type", parts.select));
    return fields.length ? section(group.title, ...fields) : null;
  });
  return [
    ...groups.filter(Boolean),
    element(
      "div",
      { class: "more" },
      button("+ Field", () => parts.addColumn(null)),
    ),
    ...form.grids.map((grid) => table(grid, parts)),
  ];
}

function table(grid, parts) {
  const columns = grid.columns.filter((column) => parts.shown(grid.table, column));
  const narrow = columns.filter((column) => !column.names_item);
  const heads = narrow.map(({ label, is_number }) =>
    element("span", { class: is_number && "number", title: label }, label),
  );
  const rows = element(
    "div",
    { class: "grid" },
    element("div", { class: "row heads", "aria-hidden": "true" }, ...heads),
    ...grid.rows.map((_, row) => tableRow(grid, row, columns, parts)),
  );
  rows.style.setProperty("--columns", narrow.length || 1);
  const canGrow = grid.rows.length > 0 && columns.length < grid.columns.length;
  const more = element(
    "div",
    { class: "more" },
    button(`+ ${capitalised(grid.row_name)}`, () => parts.addRow(grid.table, grid.rows.length)),
    canGrow && button("+ Column", () => parts.addColumn(grid.table)),
  );
  return section(grid.title, grid.rows.length > 0 && rows, more);
}

function tableRow({ table, row_name }, row, columns, parts) {
  const name = `${row_name} ${row + 1}`;
  const cell = (column) => {
    const label = `${column.label}, ${name}`;
    const input = parts.input({ name: column.name, table, row }, label, column);
    if (column.names_item) input.placeholder = column.label;
    return element("div", { class: "cell" }, input);
  };
  const naming = columns.filter((column) => column.names_item).map(cell);
  const cells = [
    naming.length > 0 && element("div", { class: "naming" }, ...naming),
    ...columns.filter((column) => !column.names_item).map(cell),
  ];
  const remove = element(
    "button",
    {
      class: "plain remove",
      tabindex: -1,
      title: `Remove ${name}`,
      "aria-label": `Remove ${name}`,
      click: () => parts.removeRow(table, row),
    },
    "×",
  );
  const number = element("span", { class: "count", "aria-hidden": "true" }, String(row + 1));
  return element(
    "div",
    { class: "row", role: "group", "aria-label": name },
    number,
    ...cells,
    remove,
  );
}

function labelled(label, control) {
  const cell = element("div", { class: "cell" }, control);
  // A <label> would scroll its control into view, and so put another under the pointer.
  const click = () => control.focus({ preventScroll: true });
  const words = element("span", { "aria-hidden": "true", click }, label);
  return element("div", { class: "field" }, words, cell);
}

function section(title, ...content) {
  return element("section", {}, element("h2", {}, title), ...content);
}

function button(words, click) {
  return element("button", { class: "plain", click }, words);
}

function capitalised(words) {
  return words[0].toUpperCase() + words.slice(1);
}
