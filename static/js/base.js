// Every page works without this file.

// On a phone the menus scroll sideways, and the current place may start out of view.
for (const current of document.querySelectorAll(".top nav [aria-current], .chain [aria-current]")) {
  const menu = current.closest("ol, .more, nav");
  menu.scrollLeft = current.offsetLeft - (menu.clientWidth - current.offsetWidth) / 2;
}

// A double click is one press. By its second click the page may be redrawn, with another button under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button")?.form?.method === "post") event.preventDefault();
});

// A request from htmx that goes nowhere would otherwise fail in silence.
const showOutage = (isShown) => {
  document.getElementById("offline").hidden = !isShown;
};
document.addEventListener("htmx:sendError", () => showOutage(true));
document.addEventListener("htmx:responseError", () => showOutage(true));
document.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && showOutage(false));
