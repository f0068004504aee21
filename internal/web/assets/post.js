// post sends an action. It returns what went wrong, as a sentence in the server's words, or "".
export async function post(url, body, method = "POST") {
  try {
    const response = await fetch(url, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    if (response.ok) return "";
    const { detail } = await response.json();
    return detail[0].toUpperCase() + detail.slice(1) + (document.documentElement.lang === "zh" ? "。" : ".");
  } catch {
    return document.body.dataset.noAnswer ?? "There was no answer. Check whether it was done before you try again.";
  }
}
