// Selecting columns, and the keyboard. A control with data-key answers to that key, within the row that has the focus.
(() => {
  const work = document.getElementById("work");
  const ticks = () => [...work.querySelectorAll("[form=ticked]")];
  const wantsShortcuts = () => localStorage.getItem("shortcuts") !== "off";
  let lastTicked;

  function tally() {
    const all = document.getElementById("tick-all");
    const shortcuts = document.getElementById("shortcuts");
    if (shortcuts) shortcuts.checked = wantsShortcuts();
    if (!all) return;
    const count = ticks().filter((tick) => tick.checked).length;
    all.checked = count > 0 && count === ticks().length;
    all.indeterminate = count > 0 && !all.checked;
    work.querySelector("[data-tally]").textContent = `${count} ticked`;
  }

  function tickAll(boxes, isTicked) {
    for (const box of boxes) {
      box.checked = isTicked;
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }

  work.addEventListener("click", ({ target, shiftKey }) => {
    if (target.id === "shortcuts") localStorage.setItem("shortcuts", target.checked ? "on" : "off");
    if (target.id === "tick-all") tickAll(ticks(), target.checked);
    if (target.matches("[form=ticked]")) {
      const ends = [ticks().indexOf(lastTicked), ticks().indexOf(target)];
      if (shiftKey && ends[0] >= 0) tickAll(ticks().slice(Math.min(...ends), Math.max(...ends)), target.checked);
      lastTicked = target;
    }
    if (target.matches("[data-row] > :is(td, th):not(.tick)")) target.parentNode.querySelector("th a").click();
    tally();
  });

  // A switch moves at once, so that a second press undoes the first even before the page is redrawn.
  work.addEventListener("submit", ({ submitter }) => {
    if (!submitter?.matches(".switch")) return;
    const isKept = submitter.getAttribute("form") === "keep";
    submitter.setAttribute("aria-checked", isKept);
    submitter.setAttribute("form", isKept ? "drop" : "keep");
    submitter.textContent = isKept ? "kept" : "dropped";
  });

  function move(row, by) {
    const rows = [...work.querySelectorAll("[data-row]")];
    rows[row ? rows.indexOf(row) + by : 0]?.querySelector("th a").focus();
  }

  document.addEventListener("keydown", (event) => {
    const { target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !document.getElementById("shortcuts")) return;
    if (target.type === "search" && event.key === "ArrowDown") return move(null, 0);
    if (!wantsShortcuts() || target.matches("input:not([type=checkbox], [type=radio]), select, textarea")) return;
    const key = event.key.toLowerCase();
    const row = target.closest("[data-row]") ?? target.closest(".opened")?.previousElementSibling;
    const wanted = `[data-key="${CSS.escape(key)}"]`;
    const control = row?.querySelector(wanted) ?? work.querySelector(`${wanted}:not([data-row] *)`);
    if (key === "j" || key === "k") move(row, key === "j" ? 1 : -1);
    else if (control?.type === "search") control.focus();
    else if (control) control.click();
    else return;
    if (key === "a") move(row, 1);
    event.preventDefault();
  });

  work.addEventListener("redrawn", tally);
  tally();
})();
