// Keeps a console page live, and rings while a driver's call for help is unanswered.

import { connect, disconnect } from "../assets/live.js";

const ringEvery = 10000;
const title = document.title;
const unmute = document.getElementById("unmute");
let audio, repeat;
let heard = new Set();

function ring() {
  audio ??= new AudioContext();
  // A browser plays nothing until the page has had a click or a key.
  audio.onstatechange = () => {
    unmute.hidden = true;
    if (heard.size) ring();
  };
  unmute.hidden = audio.state === "running";
  if (!unmute.hidden) return;
  [880, 660].forEach((frequency, i) => {
    const start = audio.currentTime + i * 0.35, tone = new OscillatorNode(audio, { frequency }), volume = new GainNode(audio, { gain: 0 });
    volume.gain.setValueAtTime(0.3, start).exponentialRampToValueAtTime(0.001, start + 0.6);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.6);
  });
}

function listen(calls) {
  const fresh = calls.some((call) => !heard.has(call));
  heard = new Set(calls);
  document.title = calls.length ? `🔔 ${calls.length} · ${title}` : title;
  if (fresh || !calls.length) clearInterval(repeat);
  if (!calls.length) unmute.hidden = true;
  if (fresh) {
    repeat = setInterval(ring, ringEvery);
    ring();
  }
}

const look = () => listen([...document.querySelectorAll("[data-call-from]")].map((call) => call.dataset.callFrom));
new MutationObserver(look).observe(document.querySelector(".calls"), { childList: true, subtree: true });
for (const gesture of ["click", "keydown"]) document.addEventListener(gesture, () => audio?.resume());
look();

// A browser has six connections to a host, so six tabs with a stream each would hang it.
// Of the hidden tabs only the one seen last keeps its stream, and only while no other is in view.
const tabs = new BroadcastChannel("console");
let seenAt = Date.now(), resting = false;

function claim() {
  if (resting) connect();
  resting = false;
  look();
  tabs.postMessage(seenAt);
}

tabs.onmessage = ({ data: theirs }) => {
  if (!document.hidden) {
    if (!theirs) claim();
  } else if (theirs > seenAt) {
    resting = true;
    disconnect();
    listen([]);
  } else if (!theirs || !resting && theirs < seenAt) claim();
};
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  seenAt = Date.now();
  claim();
});
addEventListener("pagehide", () => resting || tabs.postMessage(0));
claim();
