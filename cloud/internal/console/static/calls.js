import "../assets/live.js";
