// Puts what was typed back into a refused form, and moves the reason next to that form.
(() => {
  const note = document.getElementById("refused-form");
  const kept = JSON.parse(document.getElementById("refused-form-data").textContent);
  const action = new URL(kept.action, location.href).href;
  if (!Object.keys(kept.fields).length) {
    const copy = JSON.parse(sessionStorage.getItem("form-copy"));
    sessionStorage.removeItem("form-copy");
    if (copy?.action === action) kept.fields = copy.fields;
  }
  const sent = (field) => kept.fields[field.name] ?? [];

  // Several forms may share a URL. Their hidden fields, buttons and names tell them apart.
  function likeness(form) {
    const named = [...form.elements].filter((field) => sent(field).length);
    return named.length + named.filter((field) => sent(field).includes(field.value)).length;
  }

  function refill(form) {
    const left = structuredClone(kept.fields);
    for (const field of form.elements) {
      if (["checkbox", "radio"].includes(field.type)) {
        field.checked = sent(field).includes(field.value);
      } else if (field.options && sent(field).length) {
        for (const option of field.options) option.selected = sent(field).includes(option.value);
      } else if (left[field.name]?.length && !["file", "submit"].includes(field.type)) {
        const value = left[field.name].shift();
        if (field.type !== "hidden" || !kept.was_read) field.value = value;
      }
    }
  }

  const [form] = [...document.querySelectorAll("form[method=post]")]
    .filter((each) => new URL(each.getAttribute("action") ?? "", location.href).href.split("#")[0] === action)
    .sort((a, b) => likeness(b) - likeness(a));
  const typed = "textarea, select, input:not([type=hidden])";
  if (form?.querySelector(typed)) {
    if (Object.keys(kept.fields).length) refill(form);
    note.querySelector("details")?.remove();
    form.before(note);
    for (let fold = form; (fold = fold.parentElement.closest("details")); ) fold.open = true;
  }
  note.focus();
})();
