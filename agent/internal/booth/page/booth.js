import { post } from "/assets/live.js";

// Each action carries what the button showed when it was pressed, so the gate can refuse one that is out of date.
const actions = {
  cash: (shown) => post(`/api/v1/stays/${shown.stay}/cash`, { amount: Number(shown.amount) }),
  open: (shown, form) => post(`/api/v1/lanes/${shown.lane}/open`, { reason: form.reason.value, turn: Number(shown.turn) }),
  identify: (shown, form) => post(`/api/v1/lanes/${shown.lane}/identify`, { plate: form?.plate.value ?? shown.plate, turn: Number(shown.turn) }),
  acknowledge: (shown) => post(`/api/v1/lanes/${shown.lane}/acknowledge`, {}),
  correct: (shown, form) => post(`/api/v1/stays/${shown.stay}/plate`, { plate: form.plate.value }),
  validate: (shown, form) => post(`/api/v1/stays/${shown.stay}/validations/${new FormData(form).get("validation")}`, undefined, "PUT"),
  unmatch: (shown) => post(`/api/v1/stays/${shown.stay}/unmatch`, {}),
  review: (shown) => post(`/api/v1/stays/${shown.stay}/review`, { amount: Number(shown.amount) }),
  count: (shown, form) => post("/api/v1/count", { cars: Number(form.cars.value) }),
};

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
  problem.textContent = "";
  confirm.disabled = false;
  for (const field of form.querySelectorAll("[data-show]")) field.textContent = shown[field.dataset.show];
  for (const field of form.querySelectorAll("[data-fill]")) field.value = shown[field.dataset.fill];
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    problem.textContent = await actions[shown.dialog](shown, form);
    confirm.disabled = false;
    if (!problem.textContent) dialog.close();
  };
  dialog.showModal();
  form.querySelector("[data-fill]")?.select();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // The second tap of a double tap lands on whatever the first one revealed, which may be "Cash received".
  if (button && event.detail > 1) return event.preventDefault();
  if (button?.matches("[data-dialog]")) ask({ ...button.dataset });
  if (button?.matches("[data-act]")) act({ ...button.dataset });
  if (button?.matches("[data-reason]")) button.form.reason.value = button.textContent;
  if (button?.matches("[data-close]")) button.closest("dialog").close();
});
