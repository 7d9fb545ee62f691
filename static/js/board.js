// The entry chooser: narrows its list as the reader types, counts the ticks, and clears them.
for (const form of document.querySelectorAll(".chooser form")) {
  const boxes = [...form.querySelectorAll("[name=entry]")];
  const search = form.querySelector("[data-narrows]");
  const clear = form.querySelector("[data-clear]");
  const count = form.querySelector("[data-most]");
  // The same letters in any case and script, as in the board's search.
  const folded = (text) => text.normalize().toLowerCase().replaceAll("i\u0307", "i").toUpperCase();

  function update() {
    const words = folded(search?.value ?? "").split(/\s+/);
    for (const box of boxes) {
      const label = box.closest("label");
      const text = folded(label.textContent);
      // A ticked entry stays in sight, because it will be shown.
      label.hidden = !box.checked && !words.every((word) => text.includes(word));
    }
    const ticked = boxes.filter((box) => box.checked).length;
    const extra = ticked - count.dataset.most;
    count.textContent = `${ticked} ticked. ${extra > 0 ? `Untick ${extra}: only` : "Up to"} ${count.dataset.most} fit.`;
  }

  clear.addEventListener("click", () => {
    for (const box of boxes) box.checked = false;
    update();
  });
  form.addEventListener("input", update);
  // Enter would send the form before anything that was found is ticked.
  search?.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  for (const control of [search, clear]) control?.removeAttribute("hidden");
  update();
}
