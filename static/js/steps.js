// A step works without this file. With it, choices save as they are made and the page is redrawn in place.
//   data-here   a form or link whose answer replaces the work, without a new page
//   data-saves  a form that is sent whenever one of its fields changes
//   data-live   a part that depends on the dry run, redrawn when the ledger catches up
(() => {
  const work = document.getElementById("work");
  const fields = () => [...work.querySelectorAll("input[id]:not([type=hidden], [type=file]), select[id], textarea[id]")];
  const isTick = (field) => ["radio", "checkbox"].includes(field.type);
  const valueOf = (field) => (isTick(field) ? field.checked : field.value);
  const say = (text) => (document.getElementById("saving").textContent = text);

  // Requests go one at a time, in the order they were made. Only the last answer is drawn.
  const waiting = [];
  let draws = 0;
  let edited = new Set(); // fields that hold something the server has not seen
  let carried = null;

  function request(verb, url, values) {
    waiting.push({ verb, url, values });
    work.setAttribute("aria-busy", "true");
    if (verb === "POST") say("Saving…");
    if (waiting.length === 1) drain();
  }

  async function drain() {
    while (waiting.length) {
      const { verb, url, values } = waiting[0];
      await htmx.ajax(verb, url, { source: work, target: work, values }).catch(giveUp);
      waiting.shift();
    }
    work.removeAttribute("aria-busy");
  }

  // What was chosen after a failure rests on it, so it is not sent. What was typed stays in its field.
  function giveUp() {
    for (const { values } of waiting.splice(1)) {
      fields().forEach((field) => values?.has(field.name) && isChanged(field) && edited.add(field.id));
    }
    say("Not saved");
  }

  function isChanged(field) {
    if (field.options) return !field.selectedOptions[0]?.defaultSelected;
    return isTick(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue;
  }

  function send(form, submitter, touched) {
    const values = new FormData(form, submitter);
    const url = form.getAttribute("action");
    // A reason belongs to the decision that is still to come, so saving another field leaves it in place.
    [...form.elements].forEach((field) => (touched && field.name === "reason") || edited.delete(field.id));
    if (form.method === "get") {
      const filled = [...values].filter(([, value]) => value);
      return request("GET", `${url}?${new URLSearchParams(filled)}`);
    }
    if (touched) values.set("touched", touched);
    request("POST", url, values);
  }

  work.setAttribute("hx-encoding", "multipart/form-data");

  work.addEventListener("submit", (event) => {
    if (!event.target.matches("[data-here]")) return;
    event.preventDefault();
    send(event.target, event.submitter);
  });

  work.addEventListener("click", (event) => {
    const link = event.target.closest("a[data-here]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    request("GET", link.pathname + link.search); // without its #part, which htmx would jump to
  });

  let searching;
  work.addEventListener("input", ({ target }) => {
    edited.add(target.id);
    if (target.type !== "search") return;
    clearTimeout(searching);
    searching = setTimeout(() => send(document.getElementById(target.id).form), 200);
  });

  work.addEventListener("change", ({ target }) => {
    // A browser also reports a change when it removes the field that is being typed in.
    if (carried || !target.form?.matches("[data-saves]") || target.type === "search" || target.name === "reason") return;
    const [radio, text] = target.closest(".typed")?.querySelectorAll("input:not([type=hidden])") ?? [];
    if (radio) radio.checked = true;
    if (text && !text.value) return text.focus();
    send(target.form, null, target.name);
  });

  // A field that was redrawn in mid-typing has no change to report, though it is unsaved.
  work.addEventListener("focusout", ({ target }) => {
    if (edited.has(target.id) && target.dataset.carried) target.dispatchEvent(new Event("change", { bubbles: true }));
  });

  work.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target !== work) return;
    const isRefused = detail.xhr.getResponseHeader("X-Refused");
    if (isRefused || detail.isError) giveUp();
    if (waiting.length > 1) detail.shouldSwap = false;
    if (!detail.shouldSwap) return;
    const focused = document.activeElement;
    carried = {
      values: fields().filter((field) => edited.has(field.id)).map((field) => [field.id, valueOf(field)]),
      unfolded: [...work.querySelectorAll("details[id][open]")].map((details) => details.id),
      row: focused.closest("[data-row]")?.querySelector("th a").id,
      opened: openedId(),
    };
  });

  const openedId = () => work.querySelector("#open th a")?.id ?? work.querySelector("#open [name=do]")?.value;

  work.addEventListener("htmx:afterSwap", ({ target }) => {
    if (target !== work || !carried) return;
    const { values, unfolded, row, opened } = carried;
    const hasMoved = openedId() !== opened;
    draws += 1;
    edited = new Set();
    for (const [id, value] of values) {
      const field = document.getElementById(id);
      if (!field || (hasMoved && field.closest(".opened, form#open"))) continue;
      field[isTick(field) ? "checked" : "value"] = value;
      field.dataset.carried = "true";
      edited.add(id);
    }
    unfolded.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
    carried = null;
    moveFocus(hasMoved, row);
    work.dispatchEvent(new Event("redrawn"));
  });

  function moveFocus(hasMoved, row) {
    const open = document.getElementById("open");
    if (hasMoved && open && document.activeElement.type !== "search") {
      (work.querySelector(".opened") ?? open).scrollIntoView({ block: "nearest" });
      open.querySelector("th a, select, input:not([type=hidden])").focus();
    } else if (document.activeElement === document.body) {
      (document.getElementById(row) ?? work.querySelector("#accept-all.main, #next.main, #decide"))?.focus({ preventScroll: !hasMoved });
    }
  }

  document.body.addEventListener("tried", async () => {
    const drawn = draws;
    const reply = await fetch(location.href);
    if (!reply.ok) return;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (drawn !== draws) return;
    for (const part of work.querySelectorAll("[data-live]")) {
      const next = fresh.getElementById(part.id);
      if (!next || next.innerHTML === part.innerHTML) continue;
      part.replaceChildren(...next.childNodes);
      htmx.process(part);
    }
  });

  window.addEventListener("beforeunload", (event) => waiting.length > 1 && event.preventDefault());
})();
