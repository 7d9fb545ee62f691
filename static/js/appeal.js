// Fills the appeal's passage from what is selected in the book.
(() => {
  const button = document.getElementById("use-selection");
  if (!button) return;
  const book = document.getElementById("book");
  let selected = "";

  // Save the selection, because on a touch screen pressing the button clears it.
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    if (!selection.isCollapsed && book.contains(selection.getRangeAt(0).commonAncestorContainer)) {
      selected = selection.toString().trim();
      button.disabled = !selected;
    }
  });
  button.addEventListener("click", () => {
    document.getElementById("id_passage").value = selected;
    document.getElementById("id_argument").focus();
  });
})();
