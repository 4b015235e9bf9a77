// Draws each canvas that has data-chart. Every page has the same numbers as a table, so it works without this file.
{
  const LONGEST_LABEL = 22;
  const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

  // A canvas cannot read light-dark(), so the browser is asked what each colour comes to.
  const colours = (canvas) =>
    Object.fromEntries(
      ["accent", "warn", "card", "line", "soft"].map((name) => {
        canvas.style.color = `var(--${name})`;
        return [name, getComputedStyle(canvas).color];
      }),
    );

  const line = (points, colour) => {
    const isFlagged = ({ p0DataIndex, p1DataIndex }) => points[p0DataIndex].flag || points[p1DataIndex].flag;
    return {
      type: "line",
      borderWidth: 2,
      borderColor: colour.accent,
      pointRadius: points.map(({ flag }) => (flag ? 4 : points.length > 60 ? 0 : 2.5)),
      pointBorderColor: points.map(({ flag }) => (flag ? colour.warn : colour.accent)),
      pointBackgroundColor: points.map(({ flag }) => (flag ? colour.card : colour.accent)),
      segment: {
        borderDash: (segment) => (isFlagged(segment) ? [4, 4] : undefined),
        borderColor: (segment) => (isFlagged(segment) ? colour.warn : undefined),
      },
    };
  };

  const bars = (points, colour) => ({
    type: "bar",
    maxBarThickness: 22,
    borderRadius: 2,
    backgroundColor: points.map(({ flag }) => (flag ? colour.soft : colour.accent)),
  });

  const shortened = (name) => ([...name].length > LONGEST_LABEL ? `${[...name].slice(0, LONGEST_LABEL).join("")}…` : name);

  const draw = (canvas) => {
    const { kind, unit, points } = JSON.parse(canvas.dataset.chart);
    const [colour, isTrend] = [colours(canvas), kind === "trend"];
    const series = { ...(isTrend ? line : bars)(points, colour), data: points.map(({ place }) => place) };
    const names = {
      offset: !isTrend || points.length === 1, // a lone point would sit on the axis
      grid: { display: false },
      ticks: { color: colour.soft, maxRotation: 0, autoSkip: isTrend, autoSkipPadding: 18, callback: (at) => shortened(points[at].name) },
    };
    const amounts = {
      beginAtZero: true,
      grid: { color: colour.line },
      ticks: { color: colour.soft, maxRotation: 0, maxTicksLimit: 6, callback: (value) => compact.format(value) + unit },
    };
    const label = ({ dataIndex }) => [points[dataIndex].text, points[dataIndex].flag].filter(Boolean).join(", ");
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, {
      type: series.type,
      data: { labels: points.map(({ name }) => name), datasets: [series] },
      options: {
        animation: false,
        maintainAspectRatio: false,
        indexAxis: isTrend ? "x" : "y",
        interaction: { mode: "index", intersect: false, axis: isTrend ? "x" : "y" },
        scales: isTrend ? { x: names, y: amounts } : { x: amounts, y: names },
        plugins: { legend: { display: false }, tooltip: { displayColors: false, callbacks: { label } } },
      },
    });
  };

  const drawAll = () => {
    for (const chart of Object.values(Chart.instances)) if (!chart.canvas.isConnected) chart.destroy();
    document.querySelectorAll("canvas[data-chart]").forEach(draw);
  };

  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  drawAll();
  // Not after every swap: a job's progress is swapped in several times a second.
  document.addEventListener("htmx:load", ({ target }) => target.querySelector("canvas[data-chart]") && drawAll());
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
}
