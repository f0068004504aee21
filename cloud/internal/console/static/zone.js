// The zone's editor. A drawing is kept in the tab until it is saved or discarded, so it outlasts a reload or a sign-in.

import { Grid } from "./grid.js";
import * as layout from "./layout.js";

const byID = (id) => document.getElementById(id);
const form = byID("zone-editor"), table = byID("grid"), { id, brush, drawing } = form.elements;
const [name, height, length, label, number, inOrder, zoom] = ["zone-name", "rows", "columns", "row-label", "bay-number", "in-order", "zoom"].map(byID);
const editable = form.dataset.editable === "true", isNew = form.dataset.revision === "0";
const key = "draft " + location.pathname, undoLimit = 100;
const brushKeys = { 1: "standard", 2: "accessible", 3: "charging", 4: "large", 0: "gap" };
const brushOf = (kind) => form.querySelector(`[name=brush][value=${kind}]`).parentElement;
const grid = new Grid(table, Object.fromEntries(Object.values(brushKeys).map((kind) => [kind, brushOf(kind).querySelector("[data-words]").textContent])));

// A zone that exists keeps its numbers unless asked, since they are painted on the ground.
const stored = JSON.stringify({ rows: layout.fromLayout(JSON.parse(form.dataset.layout)), inOrder: isNew });
// plan is what undoing applies to, and base is the revision that it was drawn from.
let plan = JSON.parse(stored), base = Number(form.dataset.revision), idTyped = false;
const undos = [], redos = [];

const edited = () => JSON.stringify(plan) !== stored || name.value !== name.defaultValue;
const button = (action) => form.querySelector(`[data-do=${action}]`);

function show() {
  const { counts, twins, total } = layout.survey(plan.rows);
  grid.show(plan.rows, twins);
  byID("total").value = total;
  if (!editable) return;
  for (const count of form.querySelectorAll("#brushes output")) count.value = counts[count.parentElement.control.value] ?? 0;
  [height.value, length.value, inOrder.checked] = [plan.rows.length, layout.width(plan.rows), plan.inOrder];
  byID("twins").hidden = !twins.size;
  byID("twins").querySelector("output").value = [...twins].slice(0, 5).join(", ") + (twins.size > 5 ? "…" : "");
  byID("no-bays").hidden = total > 0;
  byID("save-zone").disabled = byID("overwrite").disabled = twins.size > 0 || !total;
  const barred = {
    undo: !undos.length, redo: !redos.length, insertRow: height.value === height.max, insertColumn: length.value === length.max,
    removeRow: height.value === "1", removeColumn: length.value === "1",
  };
  for (const [action, disabled] of Object.entries(barred)) button(action).disabled = disabled;
  keep();
}

function keep() {
  byID("unsaved").hidden = !edited();
  if (edited()) sessionStorage.setItem(key, JSON.stringify({ plan, base, name: name.value, id: idTyped && id.value }));
  else sessionStorage.removeItem(key);
}

function showCursor() {
  const row = plan.rows[grid.cursor.r], cell = row.cells[grid.cursor.c];
  [label.value, number.value] = [layout.labelOf(row), cell.number ?? ""];
  label.disabled = !label.value;
  number.disabled = button("countRight").disabled = button("countLeft").disabled = !cell.kind;
}

// edit makes one step that can be undone. Nothing changes between what was sent and its answer.
function edit(change) {
  const before = JSON.stringify(plan);
  if (editable && !form.ariaBusy) change(plan.rows, grid.cursor);
  (plan.inOrder ? layout.putInOrder : layout.complete)(plan.rows);
  if (JSON.stringify(plan) !== before) {
    if (undos.push(before) > undoLimit) undos.shift();
    redos.length = 0;
  }
  show();
}

// rename is an edit that numbering in order would undo.
const rename = (change) => edit((rows, { r, c }) => {
  plan.inOrder = false;
  change(rows[r], c);
});

function travel(from, to) {
  if (!from.length || form.ariaBusy) return;
  to.push(JSON.stringify(plan));
  plan = JSON.parse(from.pop());
  show();
}

const paint = (kind) => kind === "look" || edit((rows) => layout.paint(rows, grid.area, kind));

function choose(kind) {
  brush.value = table.dataset.brush = kind;
}

const actions = {
  undo: () => travel(undos, redos),
  redo: () => travel(redos, undos),
  insertRow: () => edit((rows, { r }) => layout.insertRow(rows, r)),
  removeRow: () => edit((rows, { r }) => layout.removeRow(rows, r)),
  insertColumn: () => edit((rows, { c }) => layout.insertColumn(rows, c)),
  removeColumn: () => edit((rows, { c }) => layout.removeColumn(rows, c)),
  countRight: () => rename((row, c) => layout.countOn(row, c, 1)),
  countLeft: () => rename((row, c) => layout.countOn(row, c, -1)),
  discard() {
    sessionStorage.removeItem(key);
    location.reload();
  },
};

// The id follows the name until it is typed in.
function suggestID() {
  const slug = name.value.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[a-z0-9]+/g)?.join("-").slice(0, 64);
  if (isNew && !idTyped) id.value = slug ?? id.defaultValue;
}

// Another person's save is told of at once, and simply shown where nothing here would be lost.
function watchRevision() {
  if (isNew || form.ariaBusy || Number(byID("stored").dataset.revision) === base) return;
  if (edited()) byID("overtaken").hidden = false;
  else location.reload();
}

function applyZoom() {
  table.style.setProperty("--size", `${zoom.value}px`);
  table.classList.toggle("tiny", zoom.value < 32);
}

table.addEventListener("moved", showCursor);
table.addEventListener("stroke", () => paint(brush.value));
table.addEventListener("keydown", (event) => {
  const erases = event.key === "Delete" || event.key === "Backspace", kind = erases ? "gap" : brushKeys[event.key];
  if (!editable || !kind || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (!erases) choose(kind);
  paint(kind);
});
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=radio], [type=checkbox], [type=range])"), letter = event.key?.toLowerCase();
  if (typing || !(event.ctrlKey || event.metaKey) || (letter !== "z" && letter !== "y")) return;
  event.preventDefault();
  actions[letter === "y" || event.shiftKey ? "redo" : "undo"]();
});
form.addEventListener("click", ({ target }) => actions[target.dataset.do]?.());
byID("brushes").addEventListener("change", () => choose(brush.value));
for (const size of [height, length]) {
  size.addEventListener("change", () => height.reportValidity() && length.reportValidity() && edit((rows) => layout.resize(rows, height.valueAsNumber, length.valueAsNumber)));
}
label.addEventListener("change", () => label.reportValidity() && rename((row) => (row.label = label.value.normalize("NFKC").toUpperCase())));
number.addEventListener("change", () => number.reportValidity() && rename((row, c) => (row.cells[c].number = number.valueAsNumber || undefined)));
inOrder.addEventListener("change", () => edit(() => (plan.inOrder = inOrder.checked)));
zoom.addEventListener("input", applyZoom);
for (const field of [name, id]) {
  field.addEventListener("input", () => {
    idTyped ||= field === id;
    suggestID();
    keep();
  });
}
form.addEventListener("submit", ({ submitter }) => {
  drawing.value = JSON.stringify({ name: name.value, layout: layout.toLayout(plan.rows), revision: submitter?.id === "overwrite" ? undefined : base });
});
form.addEventListener("refused", ({ detail }) => detail.cause === "changed" && !isNew && (byID("overtaken").hidden = false));
form.addEventListener("succeeded", () => sessionStorage.removeItem(key));
document.addEventListener("updated", watchRevision);

const draft = editable && JSON.parse(sessionStorage.getItem(key));
if (draft) {
  [plan, name.value, idTyped] = [draft.plan, draft.name, Boolean(draft.id)];
  if (idTyped) id.value = draft.id;
  if (edited()) base = draft.base;
  byID("restored").hidden = !edited();
  suggestID();
}
for (const [digit, kind] of Object.entries(brushKeys)) brushOf(kind).querySelector("kbd").textContent = digit;
// A finger that means to scroll must not paint.
choose(editable && matchMedia("not (pointer: coarse)").matches ? "standard" : "look");
// A wide zone starts small enough to be seen whole, as long as its numbers can be read.
zoom.value = Math.max(32, Math.min(zoom.value, Math.floor(((table.parentElement.clientWidth - 64) / layout.width(plan.rows) - 4) / 4) * 4));
applyZoom();
show();
watchRevision();
