// Narrows the list of entries to choose from, as the reader types.
for (const search of document.querySelectorAll("[data-narrows]")) {
  const choices = document.getElementById(search.dataset.narrows).querySelectorAll("label");
  search.hidden = false;
  search.addEventListener("input", () => {
    const words = search.value.toLowerCase().split(/\s+/);
    for (const choice of choices) {
      const text = choice.textContent.toLowerCase();
      choice.hidden = !words.every((word) => text.includes(word));
    }
  });
}
