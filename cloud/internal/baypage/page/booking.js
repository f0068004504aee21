
// The server says how long a hold has left, and the page only measures time passing. So the phone's clock may be wrong.
// That measure can stop while a phone sleeps, so the server is asked again on waking. Only the server ends a hold.
function follow(booking) {
  const given = booking.dataset;
  const countdown = document.getElementById("countdown");
  let ends = (performance.getEntriesByType("navigation")[0]?.responseStart ?? 0) + Number(given.left);
  let timer;

  function tick() {
    const seconds = Math.max(0, Math.floor((ends - performance.now()) / 1000));
    countdown.querySelector("b").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    countdown.classList.toggle("short", seconds < 120);
    const hurry = document.getElementById("hurry");
    if (seconds < 120 && !hurry.textContent) hurry.textContent = hurry.dataset.say;
  }

  function askLater() {
    const usual = "awaiting" in given && performance.now() < 120_000 ? 2000 : 10_000;
    clearTimeout(timer);
    timer = setTimeout(ask, countdown ? Math.min(usual, Math.max(ends - performance.now(), 1000)) : usual);
  }

  async function ask() {
    if (document.hidden) return;
    const path = given.path + location.search;
    const asked = performance.now();
    const now = await askFor(path);
    if (now && (now.state !== given.state || `${now.refunding}/${now.refunded}` !== given.refunds)) {
      location.replace(path);
      return;
    }
    if (now) ends = asked + now.left_ms;
    askLater();
  }

  if (countdown) {
    tick();
    countdown.lastElementChild.hidden = false;
    setInterval(tick, 250);
  }
  document.addEventListener("visibilitychange", ask);
  askLater();
}

if (document.querySelector("#booking[data-unsettled]")) follow(document.getElementById("booking"));
