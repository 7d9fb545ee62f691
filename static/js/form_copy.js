// The server keeps little for a person who is signed out. So this tab keeps a copy of the last
// form that was typed in, for refused_form.js to put back. Signing in leaves the copy as it is.
document.addEventListener("submit", ({ target: form }) => {
  const isTyped = form.querySelector("textarea, [type=text]") && !form.querySelector("[type=password]");
  if (form.getAttribute("method") !== "post" || !isTyped) return;
  const fields = {};
  for (const [name, value] of new FormData(form)) {
    if (typeof value === "string" && !name.startsWith("csrf")) (fields[name] ??= []).push(value);
  }
  const action = new URL(form.getAttribute("action") ?? "", location.href).href.split("#")[0];
  sessionStorage.setItem("form-copy", JSON.stringify({ action, fields }));
});
