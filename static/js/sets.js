// Lays out a set's diagram with dagre. The table under it says the same without this file.
const schema = document.getElementById("schema");
const BOX_HEIGHT = 44;
const LINE_HEIGHT = 15;
const SMALLEST_SCALE = 0.75; // below this the text is hard to read, so the diagram scrolls

const setAll = (element, attributes) => Object.entries(attributes).forEach((pair) => element.setAttribute(...pair));
const widthOf = (element) => Math.max(...[...element.querySelectorAll("text")].map((text) => text.getComputedTextLength()));

// Where a line leaves a box for a point: on the side that faces it, a little towards it, so that arrowheads stay apart.
const onSideOf = (box, point) => ({
  x: box.x + (Math.sign(point.x - box.x) * box.width) / 2,
  y: box.y + 15 * Math.tanh((point.y - box.y) / 90),
});

// A curve that passes through each point on the level.
const curveAlong = (points) => {
  const bends = points.slice(1).map(({ x, y }, place) => {
    const middle = (points[place].x + x) / 2;
    return `C${middle} ${points[place].y} ${middle} ${y} ${x} ${y}`;
  });
  return `M${points[0].x} ${points[0].y}${bends.join("")}`;
};

const draw = () => {
  schema.hidden = false;
  if (!schema.clientWidth) return; // on a phone
  const svg = schema.querySelector("svg");
  const [nodes, edges] = [".node", ".edge"].map((kind) => [...svg.querySelectorAll(kind)]);
  // A table that refers to itself says so inside its box: dagre draws a loop across its neighbours.
  const loops = edges.filter(({ dataset }) => dataset.child === dataset.parent);
  const loopsOf = (node) => loops.filter(({ dataset }) => dataset.child === node.dataset.table);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 8, ranksep: 72, marginx: 4, marginy: 4 });
  // Keys have a prefix, because a table may be called `constructor`.
  for (const node of nodes) {
    const width = Math.max(...[node, ...loopsOf(node)].map(widthOf)) + 24;
    graph.setNode(`:${node.dataset.table}`, { node, width, height: BOX_HEIGHT + LINE_HEIGHT * loopsOf(node).length });
  }
  edges.filter((edge) => !loops.includes(edge)).forEach((edge, number) => {
    const label = { edge, width: widthOf(edge) || 1, height: widthOf(edge) ? 12 : 1, labelpos: "c" };
    graph.setEdge(`:${edge.dataset.child}`, `:${edge.dataset.parent}`, label, String(number));
  });
  dagre.layout(graph);

  for (const { node, x, y, width, height } of graph.nodes().map((key) => graph.node(key))) {
    setAll(node.querySelector("g"), { transform: `translate(${x - width / 2} ${y - height / 2})` });
    setAll(node.querySelector("rect"), { width, height });
    loopsOf(node).forEach((loop, line) => {
      setAll(loop.querySelector("text"), { x: x - width / 2 + 12, y: y - height / 2 + BOX_HEIGHT + 2 + LINE_HEIGHT * line });
    });
  }
  for (const key of graph.edges()) {
    const { edge, points, x, y, width } = graph.edge(key);
    const [from, to] = [graph.node(key.v), graph.node(key.w)];
    const way = Math.sign(to.x - from.x);
    // The line runs level under its label, and into the arrowhead.
    const between = points.slice(1, -1).flatMap((point) => (point.x === x ? [-way, way].map((side) => ({ x: x + (side * width) / 2, y })) : [point]));
    const end = onSideOf(to, between.at(-1));
    const route = [onSideOf(from, between[0]), ...between, { x: end.x - 10 * way, y: end.y }, end];
    for (const path of edge.querySelectorAll("path")) setAll(path, { d: curveAlong(route) });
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
