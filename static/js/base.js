// Every page works without this file.

// On a phone the menus scroll sideways, and the current place may start out of view.
for (const current of document.querySelectorAll(".top nav [aria-current], .chain [aria-current]")) {
  const menu = current.closest("ol, .more, nav");
  menu.scrollLeft = current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2;
}

// A request from htmx that goes nowhere would otherwise fail in silence.
const showOutage = (isShown) => {
  document.getElementById("offline").hidden = !isShown;
};
document.addEventListener("htmx:sendError", () => showOutage(true));
document.addEventListener("htmx:responseError", () => showOutage(true));
document.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && showOutage(false));
