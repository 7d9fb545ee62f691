// The book beside a claim: opens at its first quote, and steps through quotes or search matches.
(() => {
  const book = document.getElementById("book");
  if (!book) return;
  const search = document.getElementById("book-search");
  const place = document.getElementById("book-place");
  const MOST_MATCHES = 1000;
  const anchors = [...book.querySelectorAll(".anchor")];
  let stops = anchors;
  let at = Math.max(0, anchors.findIndex((anchor) => anchor.id === book.dataset.start));

  // The text is searched as one string, so that a match may run across bold, code or a mark.
  const nodes = [];
  const starts = [];
  let text = "";
  const walker = document.createTreeWalker(book, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    nodes.push(walker.currentNode);
    starts.push(text.length);
    text += walker.currentNode.data;
  }

  function matchesOf(query) {
    const words = query.split(/\s+/).map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&"));
    const ranges = [];
    let index = 0;
    const pointAt = (offset) => {
      while (starts[index + 1] <= offset) index++;
      return [nodes[index], offset - starts[index]];
    };
    for (const match of text.matchAll(new RegExp(words.join("\\s+"), "gi"))) {
      const range = new Range();
      range.setStart(...pointAt(match.index));
      range.setEnd(...pointAt(match.index + match[0].length));
      if (ranges.push(range) === MOST_MATCHES) break;
    }
    return ranges;
  }

  function paint(name, ranges) {
    if (CSS.highlights) CSS.highlights.set(name, new Highlight(...ranges));
  }

  function show() {
    const searching = stops !== anchors;
    const stop = stops[at];
    paint("match", searching ? stops : []);
    paint("current-match", searching && stop ? [stop] : []);
    for (const anchor of anchors) anchor.classList.toggle("current", anchor === stop);
    if (!stop) {
      place.textContent = searching ? "No match" : "No quote";
      return;
    }
    const more = stops.length === MOST_MATCHES ? "+" : "";
    place.textContent = `${searching ? "Match" : "Quote"} ${at + 1} of ${stops.length}${more}`;
    const below = stop.getBoundingClientRect().top - book.getBoundingClientRect().top;
    book.scrollTop += below - book.clientHeight / 4;
  }

  function step(by) {
    if (stops.length) at = (at + by + stops.length) % stops.length;
    show();
  }

  search.addEventListener("input", () => {
    const query = search.value.trim();
    stops = query ? matchesOf(query) : anchors;
    at = 0;
    show();
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") step(event.shiftKey ? -1 : 1);
  });
  for (const button of document.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => step(Number(button.dataset.step)));
  }
  for (const link of document.querySelectorAll(".pane a[href^='#at-']")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      search.value = "";
      stops = anchors;
      at = anchors.findIndex((anchor) => `#${anchor.id}` === link.hash);
      show();
      book.scrollIntoView({ block: "nearest" });
    });
  }
  search.parentElement.hidden = false;
  show();
})();
