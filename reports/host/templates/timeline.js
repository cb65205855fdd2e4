async function loadPlotly() {
  const holder = document.getElementById("plotly-js");
  const library = document.createElement("script");
  if (holder.dataset.path) {
    library.src = holder.dataset.path;
    await new Promise((onload) => document.head.append(Object.assign(library, { onload })));
    return;
  }
  const bytes = Uint8Array.from(atob(holder.textContent), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  library.textContent = await new Response(stream).text();
  document.head.append(library);
}

function showFinding(id) {
  if (document.getElementById(id)) location.hash = id;
}

function wireButtons(chart, incident) {
  const setRange = (range) => Plotly.relayout(chart, { "xaxis.range": range });
  const move = (scale, shift) => {
    const [start, end] = chart.layout.xaxis.range.map((time) => Date.parse(time.replace(" ", "T") + "Z"));
    const middle = (start + end) / 2 + shift * (end - start);
    const half = Math.max((scale * (end - start)) / 2, 5);
    setRange([middle - half, middle + half].map((ms) => new Date(ms).toISOString().slice(0, -1)));
  };
  const actions = {
    incident: () => setRange([...incident]),
    all: () => Plotly.relayout(chart, { "xaxis.autorange": true }),
    in: () => move(1 / 3, 0),
    out: () => move(3, 0),
    earlier: () => move(1, -0.5),
    later: () => move(1, 0.5),
  };
  for (const button of document.querySelectorAll("button[data-view]")) {
    button.addEventListener("click", actions[button.dataset.view]);
  }
}

(async () => {
  await loadPlotly();
  const chart = document.getElementById("chart");
  const figure = JSON.parse(document.getElementById("figure").textContent);
  const incident = [...figure.layout.xaxis.range];
  figure.layout.font = { family: getComputedStyle(document.body).fontFamily };
  document.getElementById("chart-box").hidden = false;
  await Plotly.newPlot(chart, figure);
  chart.on("plotly_click", ({ points }) => showFinding(points[0].customdata));
  wireButtons(chart, incident);
  // Paper is narrower than the window, and printing fires no resize.
  addEventListener("beforeprint", () => Plotly.relayout(chart, { width: 760 }));
  addEventListener("afterprint", () => Plotly.relayout(chart, { width: null, autosize: true }));
})();
