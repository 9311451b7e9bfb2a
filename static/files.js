// Dropping a file, refreshing a preview, and following an import.
const zone = document.querySelector("[data-drop]");
if (zone) {
  const input = zone.querySelector("input");
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    zone.classList.remove("over");
    if (event.dataTransfer.files.length !== 1) return;
    input.files = event.dataTransfer.files;
    input.form.requestSubmit();
  });
}

// What is imported must be what the preview shows, so a changed reading is previewed first.
const reading = document.querySelector("[data-refresh]");
reading?.addEventListener("change", (event) => {
  if (["name", "display", "replace"].includes(event.target.name)) return;
  reading.querySelector("[value=import]")?.remove();
  reading.querySelector(".actions [value=refresh]").classList.add("primary");
});

const bar = document.querySelector("[data-follow]");
while (bar) {
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const response = await fetch(bar.dataset.follow).catch(() => null);
  if (!response || response.status >= 500) continue; // The server may be restarting.
  const upload = await response.json();
  if (!response.ok || ["done", "failed", "taking_back", "taken_back"].includes(upload.status)) {
    location.reload();
    break;
  }
  bar.value = upload.percent;
  const notice = document.querySelector("#import-trouble");
  if (notice.textContent !== upload.trouble) notice.textContent = upload.trouble;
  notice.hidden = !upload.trouble;
}
