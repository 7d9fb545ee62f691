// Keeps the parts of a page that have `data-live` and an id up to date, by fetching the page again.
// It asks often while something has `data-busy`. A part that someone is typing in is left alone.
(() => {
  const BUSY_MS = 2000;
  const IDLE_MS = 15000;
  const parts = (page) => [...page.querySelectorAll("[data-live]")];
  const source = (part) => part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
  const shown = new Map(parts(document).map((part) => [part.id, source(part)]));
  let pointed = { at: 0 };
  addEventListener("pointermove", (event) => (pointed = { at: Date.now(), target: event.target }));

  function isChanged(field) {
    if (!field.options) return field.value !== field.defaultValue || field.checked !== field.defaultChecked;
    return field.selectedIndex !== Math.max(0, [...field.options].findIndex((o) => o.defaultSelected));
  }

  function isInUse(part) {
    const fields = [...part.querySelectorAll("textarea, select, input:not([type=hidden])")];
    // A button must not be swapped for another just as someone is about to press it.
    const isAimedAt = Date.now() - pointed.at < 1000 && part.contains(pointed.target);
    return isAimedAt || fields.some((field) => field === document.activeElement || isChanged(field));
  }

  function replace(part, fresh) {
    const opened = [...part.querySelectorAll("details[open] > summary")].map((s) => s.textContent);
    for (const summary of fresh.querySelectorAll("summary")) {
      if (opened.includes(summary.textContent)) summary.parentElement.open = true;
    }
    const focused = part.contains(document.activeElement) && source(owner(document.activeElement));
    part.replaceWith(fresh);
    const controls = [...fresh.querySelectorAll("a, button, summary")];
    controls.find((control) => source(owner(control)) === focused)?.focus({ preventScroll: true });
  }

  // Buttons that read the same differ in the hidden fields of their forms.
  const owner = (control) => control.form ?? control;

  // Returns whether a part still waits for its update.
  function show(page) {
    let isBehind = false;
    for (const fresh of parts(page)) {
      const part = document.getElementById(fresh.id);
      if (!part || shown.get(fresh.id) === source(fresh)) continue;
      if (isInUse(part)) {
        isBehind = true;
      } else {
        shown.set(fresh.id, source(fresh));
        replace(part, fresh);
      }
    }
    return isBehind;
  }

  const warning = Object.assign(document.createElement("p"), {
    className: "note warning",
    role: "status",
    textContent: "This page could not be updated, so it may be out of date. Try reloading it.",
  });

  async function refresh() {
    if (document.hidden) return document.addEventListener("visibilitychange", refresh, { once: true });
    const began = Date.now();
    const response = await fetch(location.href).catch(() => null);
    const text = response?.ok && !response.redirected && (await response.text().catch(() => ""));
    const page = text && new DOMParser().parseFromString(text, "text/html");
    // A page that has lost a part is now about something else, such as a newer draft.
    const isSame = page && [...shown.keys()].every((id) => page.getElementById(id));
    const isBehind = isSame && show(page);
    if (isSame) warning.remove();
    else document.querySelector("main").prepend(warning);
    // A page that is slow to build is asked for less often.
    schedule(isBehind, 5 * (Date.now() - began));
  }

  function schedule(isBehind = false, least = 0) {
    const isBusy = isBehind || document.querySelector("[data-busy]");
    setTimeout(refresh, Math.max(least, isBusy ? BUSY_MS : IDLE_MS));
  }

  if (shown.size) schedule();
})();
