// Makes forms call the API, and buttons open dialogs. Pages need no script of their own.
//
// <form data-call="POST /api/v1/lots/x/gates/{gate}/open"> sends its named fields as JSON, leaving out empty ones that lack data-even-empty.
//   A name in braces goes into the path. A name with dots makes an object within the object.
//   A number is a number. A checkbox is true or false, or with a value it is an item of a list.
//   data-as on a field: "list" splits at commas and lines, and "lines" only at lines; "number"; "money" is minor units, by data-decimals;
//   "query" goes into the query; "body" is the whole body, such as a file, of the type in data-type;
//   "id" is a UUID that stays the same until the API has given a verdict, so that trying again does a thing once.
//   The button pressed counts as a field, and its own data-call, data-into and data-then come before the form's.
// On success the page is loaded again, unless the form has one of these:
//   data-then="/console/..." goes there, with {name} filled in from the fields. "stay" only closes the dialog.
//   data-into="ID" puts the answer, a part of a page that the console rendered, in that element.
//   data-save="NAME" saves the answer as a file.
//   A child <div data-done hidden> is shown in place of the rest, with the answer's fields in each data-answer="name".
//   Within it, data-when="name=value" shows only for an answer that has that value.
// A field with data-same-as="name" or data-none-of="a,b" is refused with the words in its data-otherwise.
// A hidden fieldset is not sent, and a search field with data-narrow hides the labels in its fieldset that do not match.
// A refusal is shown in the form, led by the form's <p data-status="409" hidden> or else the frame's.
// A data-status may also be the last word of a problem's type, which comes first.
//
// <button data-dialog="ID" data-set-gate="north"> opens a dialog, with its field "gate" and each data-show="gate" filled in.
// data-close closes it. data-copy="ID" copies an element's text.

const all = (within, selector) => [...within.querySelectorAll(selector)];
const fill = (pattern, values) => pattern.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name] ?? ""));

// Browsers offer randomUUID only over HTTPS. This is version 7, so ids sort by time.
function newID() {
  const random = [...crypto.getRandomValues(new Uint8Array(9))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const time = Date.now().toString(16).padStart(12, "0");
  return `${time.slice(0, 8)}-${time.slice(8)}-7${random.slice(0, 3)}-8${random.slice(3, 6)}-${random.slice(6)}`;
}

function valueOf(field) {
  const { as, decimals } = field.dataset;
  if (as === "id") return (field.value ||= newID());
  if (field.type === "file") return field.files[0];
  if (field.type === "checkbox") return field.checked;
  if (as === "body" || field.type === "password") return field.value;
  const text = field.value.trim();
  if (as === "lines") return text.split("\n").map((line) => line.trim()).filter(Boolean);
  if (text === "") return "";
  if (as === "list") return text.split(/[,，、;；\n]/).map((item) => item.trim()).filter(Boolean);
  if (as === "money") return Math.round(Number(text) * 10 ** decimals);
  return as === "number" || field.type === "number" ? Number(text) : text;
}

function request(form, button, call) {
  const [method, path] = call.split(" ");
  const values = {}, json = {}, query = new URLSearchParams();
  let body, type = "application/json";
  for (const field of form.elements) {
    if (!field.name || field.matches(":disabled") || (field.type === "submit" && field !== button)) continue;
    if (field.closest("fieldset")?.checkVisibility() === false) continue;
    const listed = field.type === "checkbox" && field.hasAttribute("value");
    if ((listed || field.type === "radio") && !field.checked) continue;
    const value = (values[field.name] = listed ? [...(values[field.name] ?? []), field.value] : valueOf(field));
    if (field.dataset.as === "body") [body, type] = [value, field.dataset.type];
    else if ((value === "" && !("evenEmpty" in field.dataset)) || path.includes(`{${field.name}}`)) continue;
    else if (field.dataset.as === "query") query.set(field.name, value);
    else {
      const names = field.name.split("."), last = names.pop();
      names.reduce((object, name) => (object[name] ??= {}), json)[last] = value;
    }
  }
  if (method !== "GET" && method !== "DELETE") body ??= JSON.stringify(json);
  const url = fill(path, values) + (query.size ? (path.includes("?") ? "&" : "?") + query : "");
  return { url, values, options: { method, body, headers: { "Content-Type": type } } };
}

async function refuse(form, response) {
  const status = response?.status ?? 0;
  const lead = (within, code) => within.querySelector(`[data-status="${code}"]`)?.textContent;
  const leads = document.getElementById("leads");
  const { type, detail, errors } = (await response?.json().catch(() => null)) ?? {};
  const cause = type?.split(":").pop();
  form.dispatchEvent(new CustomEvent("refused", { detail: { cause } }));
  const note = Object.assign(document.createElement("p"), { className: "refusal", role: "alert" });
  const causes = [detail, ...(errors ?? []).map((e) => [e.location, e.message].filter(Boolean).join(": "))].filter(Boolean);
  note.append(
    Object.assign(document.createElement("strong"), { textContent: lead(form, cause) ?? lead(form, status) ?? lead(leads, status) ?? lead(leads, status - (status % 100)) }),
    Object.assign(document.createElement("span"), { textContent: causes.join("\n"), lang: "en" }),
  );
  const buttons = form.querySelector(":scope > .buttons");
  if (buttons) buttons.before(note);
  else form.append(note);
  note.scrollIntoView({ block: "nearest" });
}

// succeed returns true if the page is on its way out, so that the form stays busy until it has gone.
async function succeed(form, { then, into, save }, response, values) {
  const done = form.querySelector("[data-done]");
  form.dispatchEvent(new CustomEvent("succeeded", { detail: { into } }));
  // The next person at this tab gets none of this one's drafts.
  if (form.id === "sign-out") sessionStorage.clear();
  if (into) {
    const place = document.getElementById(into);
    place.innerHTML = await response.text();
    place.scrollIntoView({ block: "nearest" });
  } else if (save) {
    const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: save });
    link.click();
    URL.revokeObjectURL(link.href);
  } else if (done) {
    const answer = await response.json().catch(() => ({}));
    for (const place of all(done, "[data-answer]")) place.textContent = answer[place.dataset.answer] ?? "";
    for (const place of all(done, "[data-when]")) {
      const [name, value] = place.dataset.when.split("=");
      place.hidden = String(answer[name]) !== value;
    }
    done.hidden = false;
    done.querySelector("button")?.focus();
  } else if (then === "stay") {
    form.closest("dialog")?.close();
  } else {
    if (then) location.assign(fill(then, values));
    else location.reload();
    return true;
  }
  return false;
}

document.addEventListener("submit", async (event) => {
  const form = event.target, settings = { ...form.dataset, ...event.submitter?.dataset };
  if (!settings.call) return;
  event.preventDefault();
  if (form.ariaBusy || form.querySelector("[data-done]:not([hidden])")) return;
  form.ariaBusy = "true";
  form.querySelector(".refusal")?.remove();
  const { url, values, options } = request(form, event.submitter, settings.call);
  const response = await fetch(url, options).catch(() => null);
  if (response?.status < 500) for (const id of all(form, "[data-as=id]")) id.value = "";
  if (!response?.ok) await refuse(form, response);
  else if (await succeed(form, settings, response, values).catch(() => refuse(form, null))) return;
  form.ariaBusy = null;
});

document.addEventListener("input", ({ target }) => {
  for (const field of all(target.form ?? target, "[data-otherwise]")) {
    const { sameAs, noneOf, otherwise } = field.dataset;
    const wrong = sameAs ? field.value !== field.form.elements[sameAs].value : noneOf.split(",").includes(field.value.trim().normalize("NFKC").toLowerCase());
    field.setCustomValidity(wrong ? otherwise : "");
  }
  if (target.matches("[data-narrow]")) {
    for (const label of all(target.closest("fieldset"), "label")) label.hidden = !label.textContent.toLowerCase().includes(target.value.trim().toLowerCase());
  }
});

function open(dialog, opener) {
  for (const form of all(dialog, "form")) form.reset();
  for (const search of all(dialog, "[data-narrow]")) search.value = "";
  for (const label of all(dialog, "fieldset:has([data-narrow]) label")) label.hidden = false;
  for (const stale of all(dialog, ".refusal")) stale.remove();
  for (const id of all(dialog, "[data-as=id]")) id.value = "";
  for (const done of all(dialog, "[data-done]")) done.hidden = true;
  for (const { name: attribute, value } of opener.attributes) {
    const [, name] = attribute.split("data-set-");
    if (!name) continue;
    for (const place of all(dialog, `[data-show="${name}"]`)) place.textContent = value;
    for (const field of all(dialog, `[name="${name}"]`)) {
      if (field.type === "checkbox" || field.type === "radio") field.checked = field.hasAttribute("value") ? value.split(",").includes(field.value) : value === "true";
      else field.value = value;
    }
  }
  dialog.showModal();
}

document.addEventListener("click", (event) => {
  // The second click of a double click would land on whatever the first had put in its place.
  if (event.detail > 1 && event.target.closest("button")) return event.preventDefault();
  const button = event.target.closest("[data-dialog], [data-close], [data-copy]");
  if (!button) return;
  const { dialog, copy } = button.dataset;
  if (dialog) open(document.getElementById(dialog), button);
  else if (copy) {
    // Without HTTPS there is no clipboard, and the text is left selected.
    getSelection().selectAllChildren(document.getElementById(copy));
    navigator.clipboard?.writeText(getSelection().toString());
  } else button.closest("dialog").close();
});

// What a dialog has done shows in the page behind it once its answer has been read.
document.addEventListener("close", ({ target }) => {
  const form = target.querySelector("[data-done]:not([hidden])")?.closest("form");
  if (form && form.dataset.then !== "stay") location.reload();
}, true);

// The Back button may bring a page back as it was left.
addEventListener("pageshow", (event) => event.persisted && location.reload());
