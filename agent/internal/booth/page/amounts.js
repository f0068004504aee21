// Amounts are whole minor units. A fee such as "5.00 CNY" shows how its currency is written.

const currencySign = /^\s*(?:\p{Sc}|[a-z]{3})?\s*|\s*(?:\p{Sc}|[a-z]{3}|[元块円])?\s*$/giu;
const decimalsOf = (fee) => /\.(\d+)/.exec(fee)?.[1].length ?? 0;

export function writeNumber(amount, fee) {
  const decimals = decimalsOf(fee);
  return (amount / 10 ** decimals).toFixed(decimals);
}

export const writeAmount = (amount, fee) => fee.replace(/^[\d.]+/, writeNumber(amount, fee));

// readAmount takes 20, 20.5, 20,50, ¥20, ２０元 or 1,000.00. It returns null for what could be read in two ways, such as 1.000.
export function readAmount(typed, fee) {
  const decimals = decimalsOf(fee);
  const text = typed.normalize("NFKC").replace("。", ".").replace(currencySign, "");
  const [, whole, mark, point, fraction = ""] = /^(\d{0,12}|[1-9]\d{0,2}([., '])\d{3}(?:\2\d{3}){0,2})(?:([.,])(\d*))?$/.exec(text) ?? [];
  const grouped = decimals === 0 && /^[1-9]\d{0,2}[.,]\d{3}$/.test(text);
  if (grouped) return Number(text.replace(/\D/, ""));
  if (whole === undefined || whole + fraction === "" || (mark && mark === point) || fraction.length > decimals) return null;
  return Number(whole.replace(/\D/g, "") + fraction.padEnd(decimals, "0"));
}

// notesFor gives the round sums that a driver is likely to hand over.
export function notesFor(due, fee) {
  const unit = 10 ** decimalsOf(fee);
  const notes = [1, 10, 100, 1000, 10000].flatMap((power) => [5, 10, 20].map((note) => note * power * unit));
  const sums = notes.map((note) => Math.ceil(due / note) * note).filter((sum) => sum > due);
  return [...new Set(sums)].sort((a, b) => a - b).slice(0, 4);
}
