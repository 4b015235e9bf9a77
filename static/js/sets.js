// Lays out a set's diagram with dagre. The table under it says the same without this file.
const schema = document.getElementById("schema");
const BOX_HEIGHT = 44;
const SMALLEST_SCALE = 0.8; // below this the text is hard to read, so the diagram scrolls

const setAll = (element, attributes) => Object.entries(attributes).forEach((pair) => element.setAttribute(...pair));
const widthOf = (element) => Math.max(...[...element.querySelectorAll("text")].map((text) => text.getComputedTextLength()));

// A curve that starts and ends on the given points, and is pulled towards those between.
const curveAlong = ([first, ...rest]) => {
  const bends = rest.slice(0, -1).map(({ x, y }, place) => {
    const next = rest[place + 1];
    return `Q${x} ${y} ${(x + next.x) / 2} ${(y + next.y) / 2}`;
  });
  return `M${first.x} ${first.y}${bends.join("")}L${rest.at(-1).x} ${rest.at(-1).y}`;
};

const draw = () => {
  schema.hidden = false;
  if (!schema.clientWidth) return; // on a phone
  const svg = schema.querySelector("svg");
  const [nodes, edges] = [".node", ".edge"].map((kind) => [...svg.querySelectorAll(kind)]);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 10, ranksep: 44, marginx: 4, marginy: 4 });
  // Keys have a prefix, because a table may be called `constructor`.
  for (const node of nodes) graph.setNode(`:${node.dataset.table}`, { node, width: widthOf(node) + 24, height: BOX_HEIGHT });
  edges.forEach((edge, number) => {
    const label = { edge, width: widthOf(edge), height: 12, labelpos: "c" };
    graph.setEdge(`:${edge.dataset.child}`, `:${edge.dataset.parent}`, label, String(number));
  });
  dagre.layout(graph);

  for (const { node, x, y, width, height } of graph.nodes().map((key) => graph.node(key))) {
    setAll(node.querySelector("g"), { transform: `translate(${x - width / 2} ${y - height / 2})` });
    setAll(node.querySelector("rect"), { width, height });
  }
  for (const { edge, points, x, y } of graph.edges().map((key) => graph.edge(key))) {
    for (const path of edge.querySelectorAll("path")) setAll(path, { d: curveAlong(points) });
    setAll(edge.querySelector("text"), { x, y });
  }
  const { x, y, width, height } = svg.getBBox();
  const scale = Math.min(1, Math.max(SMALLEST_SCALE, (schema.clientWidth - 40) / width));
  setAll(svg, { viewBox: `${x - 2} ${y - 2} ${width + 4} ${height + 4}`, width: (width + 4) * scale, height: (height + 4) * scale });
};

// Pointing at a table leaves only its own relationships in view, which a large schema needs.
const fadeAllBut = (table) => {
  const edges = [...schema.querySelectorAll(".edge")];
  const own = edges.filter(({ dataset }) => [dataset.child, dataset.parent].includes(table));
  const near = new Set(own.flatMap(({ dataset }) => [dataset.child, dataset.parent]));
  for (const edge of edges) edge.classList.toggle("faded", Boolean(table) && !own.includes(edge));
  for (const node of schema.querySelectorAll(".node")) node.classList.toggle("faded", Boolean(table) && !near.has(node.dataset.table));
};

if (schema) {
  draw();
  document.fonts.ready.then(draw);
  matchMedia("(max-width: 760px)").addEventListener("change", draw);
  schema.addEventListener("pointerover", ({ target }) => fadeAllBut(target.closest(".node")?.dataset.table));
  schema.addEventListener("pointerleave", () => fadeAllBut());
}
