// Keyboard shortcuts for ruling and rating. Each key presses the button or link with that `data-key`.
(() => {
  const form = document.getElementById("ruling");
  const reason = document.getElementById("reason");
  const book = document.getElementById("book");
  const fields = { r: reason, "/": document.querySelector("input[type=search]") };
  const toggle = document.querySelector("#keys input");
  const hint = document.getElementById("choice-hint");
  let awaitingReason = null;
  let isSent = false;

  // The verdict that Enter saves once the reason is typed. Leaving the field abandons it.
  function awaitReason(control) {
    awaitingReason?.classList.remove("chosen");
    awaitingReason = control;
    control?.classList.add("chosen");
    hint.textContent = control ? `Type why it is ${control.value}. Enter saves it, Esc cancels.` : "";
  }

  function leave(field) {
    field.blur();
    book?.focus({ preventScroll: true });
  }

  function press(control) {
    if (form?.contains(control) && reason.required && !reason.value.trim()) {
      awaitReason(control);
      reason.focus();
    } else {
      control.click();
    }
  }

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const field = event.target.closest("textarea, input[type=search]");
    if (field) {
      const isDone = field === reason && event.key === "Enter" && !event.shiftKey;
      if (!isDone && event.key !== "Escape") return;
      event.preventDefault();
      if (isDone && awaitingReason) press(awaitingReason);
      else leave(field);
    } else if (localStorage.getItem("review-keys") !== "off") {
      const key = event.key.toLowerCase();
      const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
      if (!control && !fields[key]) return;
      event.preventDefault();
      // A key held down must not rule on cells that nobody has read.
      if (fields[key]) fields[key].focus();
      else if (!event.repeat) press(control);
    }
  });

  if (form) {
    reason.addEventListener("blur", () => {
      // Switching to another window, perhaps to copy a quote, keeps the field active.
      if (awaitingReason && document.activeElement !== reason) awaitReason(null);
    });
    form.addEventListener("submit", (event) => {
      if (isSent) event.preventDefault();
      isSent = true;
    });
    addEventListener("pageshow", () => (isSent = false));
    toggle.checked = localStorage.getItem("review-keys") !== "off";
    toggle.addEventListener("change", () => {
      localStorage.setItem("review-keys", toggle.checked ? "on" : "off");
    });
    document.getElementById("keys").hidden = false;
  }
  book?.focus({ preventScroll: true });
})();
