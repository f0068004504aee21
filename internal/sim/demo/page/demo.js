import { post } from "/assets/live.js";

async function act(action, body) {
  if (["enter", "booked", "leave"].includes(action)) {
    const choice = document.getElementById("mishap");
    body.mishap = choice.value;
    choice.value = "";
  }
  document.getElementById("problem").textContent = await post(`/${action}`, body);
}

document.addEventListener("click", ({ target }) => {
  const { action, plate, wanted } = target.closest("[data-action]")?.dataset ?? {};
  if (action) act(action, { plate, on: wanted === "true" });
});

// Pages for phones open at a phone's size, beside the lanes.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[target=phone]");
  if (link && open(link.href, "phone", "width=390,height=780")) event.preventDefault();
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  act("enter", { plate: event.target.plate.value.trim() });
  event.target.reset();
});
