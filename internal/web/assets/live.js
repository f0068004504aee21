// Keeps a page current from the server's events, and posts its actions.

const silenceLimit = 6000;
let source, silence;

// Only the parts that differ are replaced, so a button is never swapped out from under a finger for nothing.
function update(html) {
  const fresh = document.createElement("template");
  fresh.innerHTML = html;
  for (const part of fresh.content.querySelectorAll("[data-live]")) {
    const shown = document.getElementById(part.id);
    if (!shown) return location.reload();
    if (!shown.isEqualNode(part)) shown.replaceWith(part);
  }
}

function connect() {
  source?.close();
  source = new EventSource(location.href);
  source.onmessage = (event) => {
    document.body.classList.remove("disconnected");
    watch();
    update(JSON.parse(event.data));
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
export async function post(url, body) {
  try {
    const response = await fetch(url, {
      method: "POST",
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

connect();
