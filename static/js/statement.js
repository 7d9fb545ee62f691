// A statement beside the sources: searching without losing what is typed, and quoting a passage.
(() => {
  const passages = document.getElementById("book");
  const search = document.getElementById("source-search");
  const quote = document.getElementById("quote");
  const hint = document.getElementById("choice-hint");
  // An answer that was pressed before its quote. Choosing a passage then saves it.
  let awaitingQuote = null;
  let selected = null;
  let searches = 0;

  function awaitQuote(answer) {
    awaitingQuote?.classList.remove("chosen");
    awaitingQuote = answer;
    answer?.classList.add("chosen");
    hint.textContent = answer ? `Choose the passage that shows it is ${answer.value}.` : "";
  }

  search.addEventListener("submit", async (event) => {
    event.preventDefault();
    const number = ++searches;
    const url = `${location.pathname}?${new URLSearchParams(new FormData(search))}`;
    const text = await fetch(url).then((response) => response.text()).catch(() => "");
    if (number !== searches) return;
    const found = new DOMParser().parseFromString(text, "text/html").getElementById("book");
    passages.replaceChildren(...(found?.childNodes ?? ["The search failed. Try again, or reload the page."]));
    passages.scrollTop = 0;
    passages.focus({ preventScroll: true });
  });
  if (!quote) return;

  // On a touch screen, pressing a button clears the selection before the click arrives.
  function selection() {
    const now = getSelection();
    return now.isCollapsed ? null : { text: String(now), node: now.getRangeAt(0).commonAncestorContainer };
  }
  addEventListener("pointerdown", () => (selected = selection()));
  addEventListener("keydown", (event) => {
    selected = null;
    if (event.key === "Escape" && awaitingQuote) awaitQuote(null);
  }, true);

  document.addEventListener("click", ({ target }) => {
    const passage = target.closest("[data-quote]")?.closest(".passage");
    if (!passage) return;
    const text = passage.querySelector("pre");
    const part = selection() ?? selected;
    quote.value = part && text.contains(part.node) ? part.text : text.textContent;
    document.querySelector(".quoted")?.classList.remove("quoted");
    passage.classList.add("quoted");
    const answer = awaitingQuote;
    if (answer) awaitQuote(null);
    answer?.click();
  });

  for (const answer of document.querySelectorAll("[data-needs-quote]")) {
    answer.addEventListener("click", (event) => {
      if (quote.value.trim()) return;
      event.preventDefault();
      passages.focus({ preventScroll: true });
      passages.scrollIntoView({ block: "nearest" });
      awaitQuote(answer);
    });
  }
})();
