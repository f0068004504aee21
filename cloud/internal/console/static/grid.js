// Shows a layout in a table, in which a pointer or the keyboard selects an area.
// The table gets the event "moved" when the selection changes, and "stroke" when it is to be painted.

import { labelOf, nameOf, width } from "./layout.js";

const element = (name, properties) => Object.assign(document.createElement(name), properties);
const clamp = (n, count) => Math.max(0, Math.min(n, count - 1));
const page = 10;

export class Grid {
  // The selection runs from the anchor to the cursor.
  cursor = { r: 0, c: 0 };
  #anchor = this.cursor;
  #cells = [];
  #marked = [];
  #pointer = null;

  // words names each kind, and "gap", for a screen reader.
  constructor(table, words) {
    Object.assign(this, { table, words });
    table.addEventListener("pointerdown", (event) => this.#press(event));
    table.addEventListener("pointermove", (event) => this.#drag(event));
    table.addEventListener("pointerup", (event) => this.#lift(event));
    table.addEventListener("pointercancel", () => this.#abandon());
    table.addEventListener("click", (event) => this.#pickLine(event));
    table.addEventListener("keydown", (event) => this.#key(event));
  }

  get area() {
    const [a, b] = [this.#anchor, this.cursor];
    return { top: Math.min(a.r, b.r), left: Math.min(a.c, b.c), bottom: Math.max(a.r, b.r), right: Math.max(a.c, b.c) };
  }

  // show touches only the cells that differ, so that the largest zone stays quick.
  show(rows, twins) {
    if (rows.length !== this.#cells.length || width(rows) !== this.#cells[0].length) this.#build(rows.length, width(rows));
    rows.forEach((row, r) => {
      const heading = this.table.tBodies[0].rows[r].cells[0], label = labelOf(row) || "·";
      if (heading.textContent !== label) heading.textContent = label;
      row.cells.forEach((cell, c) => {
        const td = this.#cells[r][c], kind = cell.kind ?? "gap", name = cell.kind ? nameOf(row, cell) : "";
        const said = `${name} ${this.words[kind]}`.trim(), invalid = twins.has(name) ? "true" : null;
        if (td.ariaInvalid !== invalid) td.ariaInvalid = invalid;
        if (td.title === said) return;
        td.title = td.ariaLabel = said;
        td.firstChild.dataset.kind = kind;
        td.firstChild.textContent = cell.number ?? "";
      });
    });
    this.#select(this.#anchor, this.cursor);
  }

  #build(height, length) {
    const focused = this.table.contains(document.activeElement), head = element("thead"), body = element("tbody");
    head.insertRow().append(element("th"), ...Array.from({ length }, (_, c) => element("th", { scope: "col", textContent: c + 1 })));
    this.#cells = Array.from({ length: height }, () => {
      const cells = Array.from({ length }, () => element("td", { tabIndex: -1 }));
      for (const td of cells) td.append(element("span", { className: "bay" }));
      body.insertRow().append(element("th", { scope: "row" }), ...cells);
      return cells;
    });
    this.table.replaceChildren(head, body);
    this.#select(this.cursor, this.cursor);
    if (focused) this.#focus();
  }

  #select(anchor, cursor) {
    [this.#anchor, this.cursor] = [anchor, cursor].map(({ r, c }) => ({ r: clamp(r, this.#cells.length), c: clamp(c, this.#cells[0].length) }));
    const { top, left, bottom, right } = this.area, { r, c } = this.cursor;
    for (const td of this.#marked) Object.assign(td, { ariaSelected: null, tabIndex: -1 });
    this.#marked = this.#cells.slice(top, bottom + 1).flatMap((cells) => cells.slice(left, right + 1));
    for (const td of this.#marked) td.ariaSelected = "true";
    this.#cells[r][c].tabIndex = 0;
    for (const th of this.table.querySelectorAll(".current")) th.className = "";
    for (const th of [this.table.rows[0].cells[c + 1], this.table.rows[r + 1].cells[0]]) th.className = "current";
    this.table.dispatchEvent(new Event("moved"));
  }

  #focus() {
    const td = this.#cells[this.cursor.r][this.cursor.c];
    td.focus({ preventScroll: true });
    td.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  #stroke() {
    this.table.dispatchEvent(new Event("stroke"));
  }

  // A heading's place is -1 in one direction.
  #placeOf(cell) {
    return { r: cell.parentElement.rowIndex - 1, c: cell.cellIndex - 1 };
  }

  #press(event) {
    const td = event.target.closest("td");
    // A second finger means a pinch, not a stroke.
    if (!event.isPrimary) return this.#abandon();
    if (!td || event.button) return;
    // A field that is being typed in applies to the cell that was selected until now.
    document.activeElement?.blur();
    if (!td.isConnected) return;
    this.#pointer = event.pointerId;
    this.table.setPointerCapture(event.pointerId);
    this.#select(event.shiftKey ? this.#anchor : this.#placeOf(td), this.#placeOf(td));
  }

  // The nearest cell counts, so that a drag may overshoot. Past the edge of what shows, the grid scrolls.
  #drag({ pointerId, clientX: x, clientY: y }) {
    if (pointerId !== this.#pointer) return;
    const frame = this.table.parentElement, box = frame.getBoundingClientRect();
    const past = (at, low, high) => Math.sign(at - Math.max(low, Math.min(at, high))) * 16;
    frame.scrollBy(past(x, box.left + 24, box.right - 8), past(y, box.top + 16, box.bottom - 8));
    const r = this.#cells.findLastIndex(([td]) => td.getBoundingClientRect().top <= y);
    const c = this.#cells[0].findLastIndex((td) => td.getBoundingClientRect().left <= x);
    if (r !== this.cursor.r || c !== this.cursor.c) this.#select(this.#anchor, { r, c });
  }

  #lift({ pointerId }) {
    if (pointerId !== this.#pointer) return;
    this.#pointer = null;
    this.#stroke();
    this.#abandon();
    this.#cells[this.cursor.r][this.cursor.c].focus({ preventScroll: true });
  }

  #abandon() {
    this.#pointer = null;
    this.#select(this.cursor, this.cursor);
  }

  // A heading stands for its whole row or column.
  #pickLine({ target }) {
    if (!target.matches("th[scope]")) return;
    const { r, c } = this.#placeOf(target);
    this.#select({ r: r < 0 ? Infinity : r, c: c < 0 ? Infinity : c }, { r, c });
    this.#stroke();
    this.#abandon();
  }

  #key(event) {
    const { r, c } = this.cursor, command = event.ctrlKey || event.metaKey;
    const to = {
      ArrowUp: { r: r - 1, c }, ArrowDown: { r: r + 1, c }, ArrowLeft: { r, c: c - 1 }, ArrowRight: { r, c: c + 1 },
      PageUp: { r: r - page, c }, PageDown: { r: r + page, c }, Home: { r: command ? 0 : r, c: 0 }, End: { r: command ? Infinity : r, c: Infinity },
    }[event.key];
    if (event.altKey) return;
    if (to) this.#select(event.shiftKey ? this.#anchor : to, to);
    else if (command && event.key === "a") this.#select({ r: Infinity, c: Infinity }, { r: 0, c: 0 });
    else if (event.key === "Escape") this.#abandon();
    else if (event.key === " " || event.key === "Enter") this.#stroke();
    else return;
    event.preventDefault();
    this.#focus();
  }
}
