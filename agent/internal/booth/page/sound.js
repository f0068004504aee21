// Chimes when a lane calls for a person, and again while nobody comes.

const remindEvery = 20_000;
const audio = new AudioContext();
let heard = [];
let chimedAt = 0;

const muted = () => localStorage.muted === "true";

// A browser keeps a page silent until it has been touched, and the button then says so.
function showState() {
  document.body.dataset.sound = muted() ? "off" : audio.state === "running" ? "on" : "blocked";
}

function chime() {
  if (document.body.dataset.sound !== "on") return;
  chimedAt = performance.now();
  [880, 660].forEach((frequency, note) => {
    const at = audio.currentTime + 0.25 * note;
    const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
    const level = new GainNode(audio);
    level.gain.setValueAtTime(0.5, at).exponentialRampToValueAtTime(0.001, at + 0.7);
    tone.connect(level).connect(audio.destination);
    tone.start(at);
    tone.stop(at + 0.7);
  });
}

function listen() {
  const calls = [...document.querySelectorAll("[data-calls]")].map((lane) => `${lane.id} ${lane.dataset.calls}`);
  const unattended = calls.length && !document.querySelector("dialog[open]") && performance.now() - chimedAt > remindEvery;
  if (unattended || calls.some((call) => !heard.includes(call))) chime();
  heard = calls;
}

audio.onstatechange = showState;
document.addEventListener("updated", listen);
document.addEventListener("keydown", () => audio.resume());
document.addEventListener("click", (event) => {
  if (event.target.closest("button[data-sound]")) {
    localStorage.muted = document.body.dataset.sound === "on";
    showState();
    chime();
  }
  audio.resume();
});
showState();
