// Comforts only: every page works without this file.
"use strict";

const REFRESH_MS = 1000;

async function refresh() {
  try {
    const response = await fetch(location.href);
    if (response.redirected) return location.reload(); // Signed out meanwhile.
    const fresh = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    const shown = document.querySelector("main");
    // A button that is replaced while it is held down, or while its form is sent, loses the click.
    const pressed = shown.querySelector("button:active, a:active, button.busy");
    if (response.ok && !pressed && fresh.innerHTML !== shown.innerHTML) shown.replaceWith(fresh);
  } catch {
    // The server may be restarting, and the next try will tell.
  }
  keepLive();
}

function keepLive() {
  if (document.querySelector("[data-live]")) setTimeout(refresh, REFRESH_MS);
}

function takeDroppedFiles(zone) {
  const input = zone.querySelector("input");
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    zone.classList.remove("over");
    const all = new DataTransfer();
    for (const file of [...input.files, ...event.dataTransfer.files]) all.items.add(file);
    input.files = all.files;
  });
}

function suggestProducts(input) {
  let latest;
  const suggest = async () => {
    const asked = (latest = `${input.dataset.suggest}?q=${encodeURIComponent(input.value)}`);
    const found = await fetch(asked).then((response) => response.json()).catch(() => []);
    if (asked === latest) input.list.replaceChildren(...found.map(([id, name]) => new Option(name, id)));
  };
  input.addEventListener("input", suggest);
  input.addEventListener("focus", suggest);
}

// A second press would start a second run.
document.addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (event.target.querySelector(".busy")) event.preventDefault();
  else event.submitter?.classList.add("busy");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button.busy")) button.classList.remove("busy");
});

document.addEventListener("change", (event) => {
  if (event.target.matches(".filters select, .filters [type=checkbox]")) event.target.form.requestSubmit();
});
document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll(".dropdown[open]")) menu.open = menu.contains(event.target);
});

document.querySelectorAll(".drop").forEach(takeDroppedFiles);
document.querySelectorAll("[data-suggest]").forEach(suggestProducts);
keepLive();
