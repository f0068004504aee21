// Keeps a page current from the server's events, and posts its actions.

const silenceLimit = 6000;
const pressLimit = 1500;
let source, silence, press;
let pending = "";

// Only the parts that differ are replaced.
function update() {
  if (press) return;
  const fresh = document.createElement("template");
  fresh.innerHTML = pending;
  pending = "";
  for (const part of fresh.content.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(part.id);
    if (!shown) return location.reload();
    if (!shown.isEqualNode(part)) shown.replaceWith(part);
  }
}

// A button that is replaced under a finger never gets its click, so updates wait for a press to end.
function holdUpdates(duration) {
  clearTimeout(press);
  press = setTimeout(() => {
    press = null;
    update();
  }, duration);
}

export function disconnect() {
  clearTimeout(silence);
  source?.close();
}

export function connect() {
  disconnect();
  source = new EventSource(location.href);
  source.onmessage = (event) => {
    document.body.classList.remove("disconnected");
    watch();
    pending = JSON.parse(event.data) || pending;
    update();
  };
  source.onerror = () => document.body.classList.add("disconnected");
  watch();
}

function watch() {
  clearTimeout(silence);
  silence = setTimeout(() => {
    document.body.classList.add("disconnected");
    connect();
  }, silenceLimit);
}

// post sends an action. It returns what went wrong, in the server's words, or "".
export async function post(url, body, method = "POST") {
  try {
    const response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (response.ok) return "";
    const { detail } = await response.json();
    return detail[0].toUpperCase() + detail.slice(1) + ".";
  } catch {
    return "There was no answer. Check whether it was done before you try again.";
  }
}

document.addEventListener("pointerdown", () => holdUpdates(pressLimit));
// On a touch screen the click comes a little after the finger lifts.
for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => holdUpdates(100));
connect();
