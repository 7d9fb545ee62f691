// Sends the upload form without leaving the page, so that a refusal keeps the chosen files.
addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.id !== "upload") return;
  event.preventDefault();
  const button = form.querySelector("button");
  button.disabled = true;
  const response = await fetch(form.action, { method: "POST", body: new FormData(form) }).catch(() => null);
  const text = await response?.text().catch(() => null);
  button.disabled = false;
  if (response?.redirected) return location.assign(response.url);
  if (!text) {
    form.querySelector("[role=alert]")?.remove();
    const textContent = "The upload was not answered. Try again. If a file has changed, choose it again first.";
    return button.parentElement.before(
      Object.assign(document.createElement("p"), { className: "note error", role: "alert", textContent }),
    );
  }
  const refused = new DOMParser().parseFromString(text, "text/html").getElementById("upload");
  // Any other answer is a page of its own. Sending the same files twice is safe.
  if (!refused) return form.submit();
  for (const chosen of form.querySelectorAll("[type=file]")) {
    refused.querySelector(`#${chosen.id}`).replaceWith(chosen);
  }
  refused.querySelector("#files-lost")?.remove();
  form.replaceWith(refused);
  refused.scrollIntoView();
});
