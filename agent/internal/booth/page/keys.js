// Each data-key is a shortcut. In a lane it is for the lane that has the focus or, failing that, the first on show.

function chosenLane() {
  const place = (lane) => Number(getComputedStyle(lane).order);
  return document.querySelector(".lane:has(:focus-visible)") ?? [...document.querySelectorAll(".lane")].sort((a, b) => place(a) - place(b))[0];
}

document.addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.altKey || event.metaKey || event.repeat) return;
  if (event.key === "Escape") return document.activeElement.blur();
  if (event.target.matches("[role=search] input")) return;
  // An input method, such as one for Chinese, hides the letter but not the key.
  const key = /^[a-z0-9]$/i.test(event.key) ? event.key : /^(?:Key|Digit|Numpad)(\w)$/.exec(event.code)?.[1];
  const shortcut = `[data-key="${key?.toLowerCase()}"]`;
  const target = chosenLane().querySelector(shortcut) ?? document.querySelector(`:is(#tools, [role=search]) ${shortcut}`);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input")) target.select();
  else target.click();
});
