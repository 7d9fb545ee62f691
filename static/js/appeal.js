// Fills the appeal's passage from what is selected in the book.
(() => {
  const button = document.getElementById("use-selection");
  if (!button) return;
  const book = document.getElementById("book");
  let selected = "";
  let isPressing = false;

  // On a touch screen, pressing the button clears the selection. Any other clearing abandons it.
  addEventListener("pointerdown", (event) => (isPressing = event.target === button));
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    if (!selection.isCollapsed && book.contains(selection.getRangeAt(0).commonAncestorContainer)) {
      selected = selection.toString().trim();
    } else if (!isPressing) {
      selected = "";
    }
    button.disabled = !selected;
  });
  button.addEventListener("click", () => {
    isPressing = false;
    document.getElementById("id_passage").value = selected;
    document.getElementById("id_argument").focus();
  });
})();
