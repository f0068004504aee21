// Fetches a stay's pictures, and keeps a file's check from outliving the file.

async function fetchPicture(figure) {
  const say = (state) => figure.querySelectorAll("[data-while]").forEach((word) => (word.hidden = word.dataset.while !== state));
  say("coming");
  // An img could not tell a gate that is away from one that has no picture.
  const response = await fetch(figure.dataset.picture).catch(() => null);
  const jpeg = response?.ok && (await response.blob().catch(() => null));
  if (!jpeg) return say(response?.status === 404 ? "none" : "away");
  const reader = new FileReader();
  reader.onload = () => {
    Object.assign(figure.querySelector("img"), { src: reader.result, hidden: false });
    say("");
  };
  reader.readAsDataURL(jpeg);
}

for (const figure of document.querySelectorAll("figure[data-picture]")) {
  figure.querySelector("button").addEventListener("click", () => fetchPicture(figure));
  fetchPicture(figure);
}

const check = document.getElementById("import-check");
for (const event of ["change", "reset"]) check?.closest("form").addEventListener(event, () => check.replaceChildren());
