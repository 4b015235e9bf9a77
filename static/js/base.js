// Every page works without this file. It only says so when a request from htmx goes nowhere.
const showOutage = (isShown) => {
  document.getElementById("offline").hidden = !isShown;
};
document.addEventListener("htmx:sendError", () => showOutage(true));
document.addEventListener("htmx:responseError", () => showOutage(true));
document.addEventListener("htmx:afterRequest", ({ detail }) => detail.successful && showOutage(false));
