import { post } from "/assets/post.js";

const form = document.querySelector("form");

form.addEventListener("click", (event) => {
  const { name } = event.target.dataset;
  if (!name) return;
  form.person.value = name;
  form.pin.focus();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const problem = await post(`/api/v1/session?lang=${document.documentElement.lang}`, { name: form.person.value, pin: form.pin.value });
  form.querySelector(".problem").textContent = problem;
  form.pin.value = "";
  if (problem) form.pin.focus();
  else if (location.pathname === "/sign-in") location.replace("/");
  else location.reload();
});
