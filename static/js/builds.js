// The test grid works without this file. It adds a spreadsheet's arrow keys and paste.
const fieldAt = (from, down, across) => {
  const cell = from.closest("td");
  const row = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + down];
  return row?.cells[cell.cellIndex + across]?.querySelector("input, textarea");
};
const onCell = (type, handle) =>
  document.addEventListener(type, (event) => event.target.matches?.(".grid td input") && handle(event));

// What someone types as expected is meant to be compared.
const compare = (field) => {
  const heading = field.closest("table").tHead.rows[0].cells[field.closest("td").cellIndex];
  const tick = heading.querySelector("[name=compared]");
  if (tick) tick.checked = true;
};
onCell("input", ({ target }) => compare(target));

onCell("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (step) fieldAt(event.target, step, 0)?.focus();
});

onCell("paste", (event) => {
  const text = event.clipboardData.getData("text").replace(/\r?\n$/, "");
  if (!/[\t\n]/.test(text)) return;
  event.preventDefault();
  text.split(/\r?\n/).forEach((line, down) =>
    line.split("\t").forEach((value, across) => {
      const field = fieldAt(event.target, down, across);
      if (!field) return;
      field.value = value;
      compare(field);
    }),
  );
});
