// Upload progress, a size check before a byte is sent, and "select all". The forms work without these.
const byId = (id) => document.getElementById(id);
const upload = byId("upload");

if (upload) {
  const [files, progress, stage, stop] = ["files", "upload-progress", "upload-stage", "upload-stop"].map(byId);
  const showBusy = (isBusy) => {
    progress.hidden = stop.hidden = !isBusy;
    stage.textContent = isBusy ? "Sending" : "";
  };

  const refusalOf = (chosen, { most, limit, limitText }) => {
    const large = chosen.find((file) => file.size > Number(limit));
    if (large) return `${large.name} is over the limit of ${limitText}. Split it into several files.`;
    return chosen.length > Number(most) ? `Choose ${most} files at most. Join some of them first.` : "";
  };

  files.addEventListener("change", () => {
    const refusal = refusalOf([...files.files], files.dataset);
    files.setCustomValidity(refusal);
    stage.textContent = refusal;
    stage.classList.toggle("bad", Boolean(refusal));
  });
  upload.addEventListener("htmx:beforeSend", ({ detail: { xhr } }) => {
    showBusy(true);
    xhr.upload.addEventListener("progress", ({ loaded, total }) => {
      Object.assign(progress, { max: total, value: loaded });
      stage.textContent = loaded < total ? `Sent ${Math.floor((100 * loaded) / total)}%` : "Reading the first rows";
    });
  });
  upload.addEventListener("htmx:afterRequest", ({ detail: { xhr } }) => {
    if (!xhr.getResponseHeader("HX-Redirect")) showBusy(false);
  });
  stop.addEventListener("click", () => htmx.trigger(upload, "htmx:abort"));
}

const offerSelectAll = () => byId("select-all")?.removeAttribute("hidden");
offerSelectAll();
document.addEventListener("htmx:afterSettle", offerSelectAll);
document.addEventListener("change", ({ target }) => {
  if (target.id !== "select-all") return;
  for (const box of target.closest("table").querySelectorAll("input[name=tables]")) box.checked = target.checked;
});
