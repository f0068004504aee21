import { post } from "/assets/live.js";
import { notesFor, readAmount, writeAmount, writeNumber } from "/page/amounts.js";
import "/page/keys.js";

const changeShownFor = 20_000;
const reminder = document.getElementById("change-due");
const header = () => document.getElementById("status").dataset;
const send = (path, body, method) => post(`/api/v1/${path}?lang=${document.documentElement.lang}`, body, method);
const toStay = (shown, path, ...request) => send(`stays/${shown.stay}/${path}`, ...request);
const toLane = (shown, path, body) => send(`lanes/${shown.lane}/${path}`, { ...body, turn: Number(shown.turn) });

// Each action carries what the button showed when it was pressed, so the gate can refuse one that is out of date.
// It returns what went wrong, or "".
const actions = {
  cash: takeCash,
  open: (shown, form) => toLane(shown, "open", { reason: form.reason.value }),
  identify: (shown, form) => toLane(shown, "identify", { plate: form?.plate.value ?? shown.plate }),
  entry: (shown, form) => toLane(shown, "entry", { entered_at: `${form.date.value} ${form.time.value}` }),
  code: (shown, form) => send(`lanes/${shown.lane}/pay-code`, { code: form.code.value }),
  acknowledge: (shown) => send(`lanes/${shown.lane}/acknowledge`, {}),
  rebuilt: () => send("alarms/rebuilt/acknowledge", {}),
  hold: (shown, form) => send(`lanes/${shown.lane}/hold`, { until: form.time.value, reason: form.reason.value }, "PUT"),
  release: (shown) => send(`lanes/${shown.lane}/hold`, undefined, "DELETE"),
  correct: (shown, form) => toStay(shown, "plate", { plate: form.plate.value }),
  validate: (shown, form) => toStay(shown, `validations/${new FormData(form).get("validation")}`, undefined, "PUT"),
  unmatch: (shown) => toStay(shown, "unmatch", {}),
  review: (shown) => toStay(shown, "review", { amount: Number(shown.amount) }),
  extend: (shown, form) => toStay(shown, "extend", { leave_by: form.time.value, reason: form.reason.value }),
  count: (shown, form) => send("count", { cars: Number(form.cars.value.normalize("NFKC")) }),
  waive(shown, form) {
    const amount = readAmount(form.amount.value, shown.fee);
    return amount === null ? form.dataset.badAmount : toStay(shown, "waive", { amount, due: Number(shown.amount), reason: form.reason.value });
  },
};

// These prepare a dialog beyond its data-show and data-fill.
const preparations = {
  waive: (shown, form) => (form.amount.value = writeNumber(shown.amount, shown.fee)),
  cash(shown, form) {
    const notes = notesFor(shown.amount, shown.fee).map((sum) => writeNumber(sum, shown.fee).replace(/\.0+$/, ""));
    form.querySelector("[data-notes]").replaceChildren(...notes.map((textContent) => Object.assign(document.createElement("button"), { type: "button", textContent })));
    form.oninput = () => {
      const change = changeFor(shown, form);
      form.change.value = change !== null && change >= 0 ? writeAmount(change, shown.fee) : "—";
    };
    form.oninput();
  },
};

function changeFor(shown, form) {
  const tendered = form.tendered.value.trim() ? readAmount(form.tendered.value, shown.fee) : shown.amount;
  return tendered === null ? null : tendered - shown.amount;
}

let hideChange;
async function takeCash(shown, form) {
  const change = changeFor(shown, form);
  if (change === null) return form.dataset.badAmount;
  if (change < 0) return form.dataset.short;
  const problem = await toStay(shown, "cash", { amount: Number(shown.amount) });
  // The change stays on show while it is counted out.
  reminder.querySelector("span").textContent = shown.plate;
  reminder.querySelector("strong").textContent = writeAmount(change, shown.fee);
  reminder.hidden = problem || !change;
  clearTimeout(hideChange);
  hideChange = setTimeout(() => (reminder.hidden = true), changeShownFor);
  return problem;
}

// act is for what one tap settles.
async function act(shown) {
  const problem = await actions[shown.act](shown);
  if (!problem) return;
  const dialog = document.getElementById("refused");
  dialog.querySelector(".problem").textContent = problem;
  dialog.showModal();
}

function ask(shown) {
  const dialog = document.getElementById(shown.dialog);
  const form = dialog.querySelector("form");
  const confirm = form.querySelector(".primary");
  const problem = form.querySelector(".problem");
  form.reset();
  reminder.hidden = true;
  problem.textContent = "";
  confirm.disabled = false;
  for (const text of form.querySelectorAll("[data-show]")) text.textContent = text.dataset.show.replace(/\[(\w+)]/g, (_, name) => shown[name]);
  for (const field of form.querySelectorAll("[data-fill]")) field.value = shown[field.dataset.fill];
  preparations[shown.dialog]?.(shown, form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    // A dialog keeps the keyboard for a moment after it is confirmed or cancelled.
    if (!dialog.open) return;
    confirm.disabled = true;
    problem.textContent = await actions[shown.dialog](shown, form);
    confirm.disabled = false;
    if (!problem.textContent) dialog.close();
  };
  dialog.showModal();
  form.querySelector("[autofocus]")?.select();
}

// fill leaves the cursor in the field, so that Enter confirms.
function fill(field, value) {
  field.value = value;
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

// later goes by the lot's clock, whatever this computer's says.
function later(minutes) {
  return new Date(Date.parse(`2000-01-01T${header().time}Z`) + minutes * 60_000).toISOString().slice(11, 16);
}

// A complaint goes once what it was about is changed.
document.addEventListener("input", (event) => event.target.form?.querySelector(".problem")?.replaceChildren());

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return;
  if (button.matches("[data-dialog], [data-act]") && "signedOut" in header()) return location.assign("/sign-in");
  if (button.matches("[data-dialog]")) ask({ ...button.dataset });
  if (button.matches("[data-act]")) act({ ...button.dataset });
  if (button.matches("[data-reason]")) fill(button.form.reason, button.textContent);
  if (button.matches("[data-notes] *")) fill(button.form.tendered, button.textContent);
  if (button.matches("[data-minutes]")) fill(button.form.time, later(button.dataset.minutes));
  if (button.matches("[data-close]")) button.closest("dialog").close();
});
