// Dropped or chosen files go to the server at once, which answers with how it read them.
(() => {
  const form = document.getElementById("upload");
  if (!form) return;
  const filesInput = document.getElementById("files");
  const folderInput = document.getElementById("folder");
  const status = document.getElementById("chosen");
  const limits = form.dataset;
  const CLUTTER = /(^|\/)(\.git|__MACOSX|\.DS_Store|\.ipynb_checkpoints)(\/|$)/;
  // A harness's folder has far more logs than results, and only the results are sent.
  const wanted = limits.wanted && new RegExp(limits.wanted, "i");
  const isSent = (path) => !CLUTTER.test(path) && (!wanted || !path.includes("/") || wanted.test(path));
  let isSending = false;

  function say(message, isRefusal = false) {
    status.textContent = message;
    status.classList.toggle("refused", isRefusal);
    status.scrollIntoView({ block: "nearest" });
  }

  function choose(files) {
    const transfer = new DataTransfer();
    files.forEach((file) => transfer.items.add(file));
    filesInput.files = transfer.files;
    folderInput.value = "";
  }

  function excess(files) {
    const megabytes = (bytes) => `${Number((bytes / 2 ** 20).toFixed(1))} MB`;
    const total = files.reduce((sum, file) => sum + file.size, 0);
    if (files.length > limits.mostFiles) {
      return `The upload is over the limit of ${limits.mostFiles} files. Leave some out, or pack ${wanted ? "the folder as a .zip" : "trajectories as trajectories.zip"}.`;
    }
    if (total > limits.mostBytes) {
      const largest = files.reduce((a, b) => (b.size > a.size ? b : a));
      return `The upload is ${megabytes(total)}, over the limit of ${megabytes(limits.mostBytes)}. The largest file is ${largest.name}; leave it out or compress it.`;
    }
    return "";
  }

  function send(files) {
    form.requestSubmit(document.getElementById("check"));
    say(`Reading ${files.length === 1 ? files[0].name : `${files.length} files`}…`);
  }

  function add(dropped) {
    if (isSending) return;
    const files = dropped.filter((file) => isSent(file.name));
    const refusal = files.length ? excess(files) : `No ${wanted ? "result " : ""}files were found. Choose your ${wanted ? "results" : "books"}, their folder or an archive.`;
    choose(refusal ? [] : files);
    refusal ? say(refusal, true) : send(files);
  }

  function replaceWith(input) {
    const files = [...input.files];
    const refusal = excess(files);
    if (refusal) {
      input.value = "";
      say(refusal, true);
    } else if (files.length) send(files);
  }

  const named = (file, path) => new File([file], path);
  const ask = (method) => new Promise(method);

  async function collect(entry, files) {
    if (CLUTTER.test(entry.fullPath) || files.length > limits.mostFiles) return;
    if (entry.isFile) {
      const path = entry.fullPath.slice(1);
      if (isSent(path)) files.push(named(await ask((...ends) => entry.file(...ends)), path));
      return;
    }
    // A folder is listed in batches, until one comes back empty.
    const reader = entry.createReader();
    for (let batch; (batch = await ask((...ends) => reader.readEntries(...ends))).length; ) {
      for (const child of batch) await collect(child, files);
    }
  }

  async function dropped(transfer) {
    const files = [];
    // A drop's items can be taken only before the first await.
    const items = [...transfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
    for (const item of items.filter(Boolean)) {
      if (item instanceof File) files.push(item);
      else await collect(item, files);
    }
    return files;
  }

  function onFileDrag(type, handle) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dragging", type === "dragover");
      handle?.(event.dataTransfer);
    });
  }

  onFileDrag("dragover");
  onFileDrag("dragleave");
  onFileDrag("drop", (transfer) =>
    dropped(transfer).then(add, () => say("Those files could not be read. Choose them again.", true)),
  );
  for (const input of [filesInput, folderInput]) {
    input.addEventListener("change", () =>
      add([...input.files].map((file) => named(file, file.webkitRelativePath || file.name))),
    );
  }
  document.getElementById("understood")?.addEventListener("change", ({ target }) =>
    target.files ? replaceWith(target) : form.classList.add("edited"),
  );
  // Reloading a refused page, or signing in again, then comes back to the same files.
  if (form.elements.listed) history.replaceState(null, "", form.getAttribute("action"));
  form.addEventListener("submit", () => (isSending = true));
  // The Back button brings the page back as it was left.
  window.addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    isSending = false;
    choose([]);
    say("");
  });
  form.classList.add("scripted");
})();
