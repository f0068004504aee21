// A slot's form. Its times are the lot's, wherever the browser is, and it asks only for the prices of kinds that the zone has.

const form = document.getElementById("slot-terms"), day = 24 * 60 * 60 * 1000;
const times = [...form.querySelectorAll("[data-time-zone]")].map((box) => ({
  ...box.dataset, sent: box.querySelector("[type=hidden]"), picker: box.querySelector("[type=datetime-local]"), which: box.querySelector("select"),
}));

// offsetsOf returns, in order of time, the offsets with which a zone's clocks ever read a time: none, one or two.
function offsetsOf(wall, timeZone) {
  const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (instant) => format.formatToParts(instant).find(({ type }) => type === "timeZoneName").value.slice(3, 9) || "+00:00";
  const around = new Set([-day, day].map((side) => offsetAt(Date.parse(wall + "Z") + side)));
  return [...around].filter((offset) => offsetAt(Date.parse(wall + offset)) === offset);
}

// read returns a time's instant, or NaN while that is not known.
function read({ timeZone, offset, skipped, sent, picker, which }) {
  const wall = picker.value, usable = !Number.isNaN(Date.parse(wall + "Z")), offsets = usable ? offsetsOf(wall, timeZone) : [];
  const repeated = offsets.length > 1, kept = wall === picker.defaultValue;
  picker.setCustomValidity(usable && !offsets.length ? skipped : "");
  which.parentElement.hidden = which.disabled = !repeated;
  if (repeated) {
    offsets.forEach((value, i) => Object.assign(which.options[i + 1], { value, text: `${which.options[i + 1].dataset.words} (UTC${value})` }));
    if (kept && !which.value) which.value = offset;
  }
  // The cloud's own rules of time decide wherever they can. A time that is left alone is not sent, so it keeps its seconds.
  sent.value = kept && (!repeated || which.value === offset) ? "" : wall + (repeated ? which.value : "");
  return Date.parse(wall + ((repeated ? which.value : offsets[0]) || "unknown"));
}

function update() {
  const [start, end] = times.map(read), minutes = (end - start) / 60000, length = document.getElementById("slot-length");
  const say = (n, unit) => (n ? new Intl.NumberFormat(document.documentElement.lang, { style: "unit", unit }).format(n) : "");
  length.hidden = !(minutes > 0);
  length.querySelector("output").value = `${say(Math.floor(minutes / 60), "hour")} ${say(minutes % 60, "minute")}`.trim();
  const kinds = (form.elements.zone?.selectedOptions[0] ?? form).dataset.kinds.split(" ");
  for (const label of form.querySelectorAll("[data-price-of]")) label.hidden = label.control.disabled = !kinds.includes(label.dataset.priceOf);
}

for (const event of ["input", "submit"]) form.addEventListener(event, update);
// A dialog's fields are set after its form is reset.
new MutationObserver(update).observe(form.closest("dialog"), { attributeFilter: ["open"] });
