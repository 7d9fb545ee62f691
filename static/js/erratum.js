// Keep a typed erratum when its writer follows a link, as the page's buttons do.
const erratum = document.querySelector("[name=erratum]");

erratum?.addEventListener("change", () => {
  const fields = new FormData(erratum.form);
  fields.set("keep", "");
  navigator.sendBeacon(location.pathname, fields);
});
