// Keeps a submission's progress current, and reloads the page when it has more to show.
(() => {
  const holder = document.getElementById("progress");
  const shown = () => holder.firstElementChild.dataset;
  let polls = 0;
  let hasMore = false;
  // A reload would cancel a form that is on its way, or hide its answer.
  let isSending = false;
  addEventListener("submit", () => (isSending = true));
  addEventListener("pageshow", () => (isSending = false));
  const reloadHint = document.createElement("p");
  reloadHint.textContent = "There is more to show. Reload the page when you have finished typing.";

  function isTyping() {
    const fields = document.querySelectorAll("textarea, input:not([type=hidden])");
    return [...fields].some((f) => f === document.activeElement || f.value !== f.defaultValue);
  }

  async function poll() {
    try {
      const response = await fetch(holder.dataset.url);
      if (response.redirected || response.status === 404) return;
      if (response.ok) {
        const parsed = new DOMParser().parseFromString(await response.text(), "text/html");
        if (isSending) return schedule();
        const fresh = parsed.body.firstElementChild;
        hasMore ||= fresh.dataset.phase !== shown().phase;
        if (hasMore && !isTyping()) return location.reload();
        if (hasMore) fresh.append(reloadHint);
        if (!holder.contains(document.activeElement)) holder.replaceChildren(fresh);
      }
    } catch {
      // The site may be restarting; the next poll tries again.
    }
    schedule();
  }

  function schedule() {
    const longest = shown().status === "judging" ? 3000 : 15000;
    setTimeout(poll, Math.min(longest, 400 * 1.3 ** polls++));
  }

  schedule();
})();
