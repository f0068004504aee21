// The buttons that every staff page has.

document.addEventListener("click", async (event) => {
  const { language, signOut } = event.target.closest("button")?.dataset ?? {};
  if (language) {
    document.cookie = `boomgate_booth_language=${language}; path=/; max-age=31536000; samesite=strict`;
    const address = new URL(location);
    address.searchParams.delete("lang");
    address.hash = "";
    location.replace(address);
  }
  if (signOut !== undefined) {
    document.body.ariaBusy = "true";
    if (await fetch("/api/v1/session", { method: "DELETE" }).catch(() => null)) location.assign("/sign-in");
    else document.body.ariaBusy = null;
  }
});

// A panel in a booth often has no keyboard, so forms that want digits have a keypad.
function type(field, text) {
  const { selectionStart: from, selectionEnd: to } = field;
  field.setRangeText(text, text || from < to ? from : Math.max(from - 1, 0), to, "end");
  field.focus();
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

let keyed;
document.addEventListener("focusin", (event) => {
  if (event.target.matches("[data-keyed]")) keyed = event.target;
});

// The second tap of a double tap lands on whatever the first one revealed, which may be "Cash received". Only a keypad wants it.
let onKeypad = false;
document.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  const isKey = button?.matches(".keypad *");
  if (button && event.detail > 1 && !(isKey && onKeypad)) {
    event.preventDefault();
    return event.stopPropagation();
  }
  onKeypad = isKey;
  if (isKey) type(keyed?.form === button.form ? keyed : button.form.querySelector("[data-keyed]"), button.dataset.type);
}, { capture: true });

// A key that is held down would confirm the dialog that it has just opened.
document.addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter") event.preventDefault();
});
