
// askFor gives an address's JSON, or undefined if there is no good answer in time.
async function askFor(path) {
  try {
    const answer = await fetch(path, { headers: { Accept: "application/json" }, signal: AbortSignal.timeout?.(10_000) });
    return answer.ok ? await answer.json() : undefined;
  } catch {
    return undefined;
  }
}
