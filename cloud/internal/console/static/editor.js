// The lot file's editor. An edit is kept in the tab until it is applied or discarded, so it outlasts a reload or a sign-in.

const form = document.getElementById("editor");
const { text, base } = form.elements;
const [numbers, preview, restored] = ["line-numbers", "preview", "restored"].map((id) => document.getElementById(id));
const key = "draft " + form.dataset.draft;

function number() {
  numbers.textContent = text.value.split("\n").map((_, i) => i + 1).join("\n") + "\n\n";
  numbers.scrollTop = text.scrollTop;
}

function edited() {
  if (text.value === text.defaultValue) sessionStorage.removeItem(key);
  else sessionStorage.setItem(key, JSON.stringify({ text: text.value, base: base.value }));
  // Only a text that has been checked can be applied. Faults stay, to be worked through.
  if (!preview.querySelector("#faults")) preview.replaceChildren();
  number();
}

function selectLine(line) {
  const lines = text.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, before) => length + before.length + 1, 0);
  text.focus();
  text.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  text.scrollTop = (line - 4) * parseFloat(getComputedStyle(text).lineHeight);
}

text.addEventListener("input", edited);
text.addEventListener("scroll", () => (numbers.scrollTop = text.scrollTop));
// Nothing can be typed between what was sent and its answer.
new MutationObserver(() => (text.readOnly = Boolean(form.ariaBusy))).observe(form, { attributeFilter: ["aria-busy"] });
form.addEventListener("succeeded", ({ detail }) => detail.into || sessionStorage.removeItem(key));

form.addEventListener("click", ({ target }) => {
  const { line, rebase } = target.dataset;
  if (line) selectLine(Number(line));
  if (rebase) {
    base.value = rebase;
    text.value = text.value.replace(/^(\s*version\s*=\s*)[\d_]+/m, (_, before) => before + rebase);
    edited();
    form.requestSubmit();
  }
  if (target.id === "discard") {
    sessionStorage.removeItem(key);
    location.reload();
  }
});

const draft = JSON.parse(sessionStorage.getItem(key));
if (draft && draft.text !== text.value) {
  [text.value, base.value] = [draft.text, draft.base];
  restored.hidden = false;
}
number();
