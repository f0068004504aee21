// The buttons that every staff page has.

document.addEventListener("click", async (event) => {
  const { language, signOut } = event.target.closest("button")?.dataset ?? {};
  if (language) {
    document.cookie = `boomgate_booth_language=${language}; path=/; max-age=31536000; samesite=strict`;
    const address = new URL(location);
    address.searchParams.delete("lang");
    address.hash = "";
    location.replace(address);
  }
  if (signOut !== undefined) {
    await fetch("/api/v1/session", { method: "DELETE" });
    location.assign("/sign-in");
  }
});
