// Keeps a page current from the server's events, and posts its actions.

export { post } from "./post.js";

const silenceLimit = 6000;
const pressLimit = 1500;
let source, silence, press;
let pending = "";

// An action under way may be the cause, such as signing out, and then it decides where the page goes.
function reload() {
  if (document.querySelector("[aria-busy=true]")) setTimeout(reload, 200);
  else location.reload();
}

// Only the parts that differ are replaced.
function update() {
  if (press) return;
  const fresh = document.createElement("template");
  fresh.innerHTML = pending;
  pending = "";
  for (const part of fresh.content.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(part.id);
    if (!shown) return reload();
    if (!shown.isEqualNode(part)) replace(shown, part);
  }
  document.dispatchEvent(new Event("updated"));
}

// The keyboard's focus passes to the link or button of the same id or, if it has none, of the same text.
function replace(shown, part) {
  const focused = shown.querySelector(":is(a, button):focus-visible");
  shown.replaceWith(part);
  const succeeds = (e) => (focused.id ? e.id === focused.id : e.textContent === focused.textContent);
  if (focused) [...part.querySelectorAll(focused.tagName)].find(succeeds)?.focus({ preventScroll: true });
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
  source.onerror = async () => {
    document.body.classList.add("disconnected");
    // A reader whose session has ended is shown the way to sign in.
    const refused = source.readyState === EventSource.CLOSED && (await fetch(location.href, { method: "HEAD" })).status === 401;
    if (refused) reload();
  };
  watch();
}

function watch() {
  clearTimeout(silence);
  silence = setTimeout(() => {
    document.body.classList.add("disconnected");
    connect();
  }, silenceLimit);
}

document.addEventListener("pointerdown", () => holdUpdates(pressLimit));
// On a touch screen the click comes a little after the finger lifts.
for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => holdUpdates(100));
connect();
