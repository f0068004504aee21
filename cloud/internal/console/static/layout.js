// A zone's layout as the editor works on it: rows of equal length, each with a label. Nothing here touches the page.
// A cell is { kind, number }, or {} for a gap. An area is { top, left, bottom, right }, with its edges in it.

const hasBays = (row) => row.cells.some((cell) => cell.kind);
export const width = (rows) => rows[0].cells.length;
export const nameOf = (row, cell) => `${row.label}${/\p{Nd}$/u.test(row.label) ? "-" : ""}${cell.number}`;

// letters counts A to Z, and then AA, AB, from 0.
const letters = (n) => (n < 26 ? "" : letters(Math.floor(n / 26) - 1)) + String.fromCharCode(65 + (n % 26));

export function fromLayout({ rows }) {
  const length = Math.max(...rows.map((row) => row.cells?.length ?? 0));
  return rows.map(({ label = "", cells = [] }) => ({ label, cells: Array.from({ length }, (_, c) => cells[c] ?? {}) }));
}

export const toLayout = (rows) => ({ rows: rows.map((row) => (hasBays(row) ? row : { cells: row.cells })) });

export const labelOf = (row) => (hasBays(row) ? row.label : "");

// spareNumber counts on from the nearest bay, in the row's direction. If that number is taken, it is one past the highest.
function spareNumber(cells, at) {
  const known = cells.flatMap(({ number }, c) => (number ? [{ number, c }] : []));
  if (!known.length) return 1;
  const step = known[0].number > known.at(-1).number ? -1 : 1;
  const before = known.findLast(({ c }) => c < at);
  const wanted = before ? before.number + step : known[0].number - step * (known[0].c - at);
  return wanted > 0 && !known.some(({ number }) => number === wanted) ? wanted : Math.max(...known.map(({ number }) => number)) + 1;
}

// complete names what has just been drawn, and leaves every other name as it is, since that is painted on the ground.
export function complete(rows) {
  const taken = new Set(rows.map((row) => row.label));
  let next = 0;
  for (const row of rows.filter(hasBays)) {
    while (!row.label && taken.has(letters(next))) next++;
    taken.add((row.label ||= letters(next)));
    row.cells.forEach((cell, c) => cell.kind && (cell.number ??= spareNumber(row.cells, c)));
  }
}

// putInOrder letters the rows from the top and numbers each one's bays from the left, passing over aisles and gaps.
export function putInOrder(rows) {
  for (const row of rows) row.label = "";
  rows.filter(hasBays).forEach((row, r) => {
    row.label = letters(r);
    row.cells.filter((cell) => cell.kind).forEach((cell, n) => (cell.number = n + 1));
  });
}

// countOn numbers the bays on one side of a bay upwards from its own number. The step is 1 for the right and -1 for the left.
export function countOn({ cells }, at, step) {
  for (let c = at + step, { number } = cells[at]; cells[c]; c += step) if (cells[c].kind) cells[c].number = ++number;
}

export function paint(rows, { top, left, bottom, right }, kind) {
  for (const { cells } of rows.slice(top, bottom + 1)) {
    for (let c = left; c <= right; c++) cells[c] = kind === "gap" ? {} : { kind, number: cells[c].number };
  }
}

// resize adds standard bays, but carries an aisle on in either direction.
export function resize(rows, height, length) {
  const aisles = rows[0].cells.map((_, c) => rows.some(hasBays) && !rows.some((row) => row.cells[c].kind));
  const fresh = (gap) => (gap ? {} : { kind: "standard" });
  for (const row of rows) row.cells = Array.from({ length }, (_, c) => row.cells[c] ?? fresh(!hasBays(row)));
  while (rows.length < height) rows.push({ label: "", cells: Array.from({ length }, (_, c) => fresh(aisles[c])) });
  rows.length = height;
}

export const insertRow = (rows, at) => rows.splice(at, 0, { label: "", cells: rows[0].cells.map(() => ({})) });
export const insertColumn = (rows, at) => rows.forEach((row) => row.cells.splice(at, 0, {}));
export const removeRow = (rows, at) => rows.splice(at, 1);
export const removeColumn = (rows, at) => rows.forEach((row) => row.cells.splice(at, 1));

// survey counts the bays of each kind, and finds the names that more than one has.
export function survey(rows) {
  const counts = {}, names = new Set(), twins = new Set();
  for (const row of rows) {
    for (const cell of row.cells.filter(({ kind }) => kind)) {
      counts[cell.kind] = (counts[cell.kind] ?? 0) + 1;
      (names.has(nameOf(row, cell)) ? twins : names).add(nameOf(row, cell));
    }
  }
  return { counts, twins, total: Object.values(counts).reduce((sum, n) => sum + n, 0) };
}
