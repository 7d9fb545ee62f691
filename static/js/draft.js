// While a draft is being judged, bring its progress up to date without losing a typed erratum.
const PAUSE_MS = 2000;

function isBusy() {
  return document.querySelector("[data-busy]") !== null;
}

function draftOf(page) {
  return page.querySelector("[data-draft]")?.dataset.draft;
}

// Parts that the server sends unchanged are left alone, with their focus and open sections.
const shown = new Map();

function show(page) {
  for (const part of page.querySelectorAll("[data-live]")) {
    const html = part.outerHTML.replace(/name="csrfmiddlewaretoken" value="\w+"/g, "");
    if (page !== document && shown.get(part.id) !== html) {
      document.getElementById(part.id).replaceWith(part);
    }
    shown.set(part.id, html);
  }
}

async function refresh() {
  const response = await fetch(location.href).catch(() => null);
  if (response?.ok) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    // Another maintainer changed the draft: stop updating. Pressing any button shows an error.
    if (draftOf(page) !== draftOf(document)) return;
    show(page);
  }
  if (isBusy()) setTimeout(refresh, PAUSE_MS);
}

show(document);
if (isBusy()) setTimeout(refresh, PAUSE_MS);
