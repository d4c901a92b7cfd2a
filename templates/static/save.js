// Save a chart as SVG, PNG or CSV.

// A spreadsheet would run a cell that starts like a formula.
function csvText(text) {
  return `"${(/^\s*[=+\-@]/.test(text) ? `'${text}` : text).replaceAll('"', '""')}"`;
}

function chartCsv(chart) {
  const cell = (value) => (typeof value === "string" ? csvText(value) : value);
  return new Blob(chart.csvRows().map((row) => `${row.map(cell)}\n`), { type: "text/csv" });
}

async function chartImage(chart, format) {
  const spec = { ...await chart.spec({ legend: true }), width: 640, height: chart.figure.plot?.height ?? 360, autosize: "pad", padding: 14 };
  spec.title = { text: chart.title, anchor: "start", fontSize: 14, offset: 10 };
  const { view, finalize } = await vegaEmbed(element("div"), spec, EMBED_OPTIONS);
  const image = format === "svg"
    ? new Blob([await view.toSVG()], { type: "image/svg+xml" })
    : await view.toCanvas(3).then((canvas) => new Promise((resolve) => canvas.toBlob(resolve)));
  finalize();
  return image;
}

async function saveChart(chart, format) {
  await chart.load();
  const link = element("a");
  link.href = URL.createObjectURL(format === "csv" ? chartCsv(chart) : await chartImage(chart, format));
  link.download = `${`${chart.board.page.dataset.title}-${chart.title}`.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, 120)}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function attachSave(chart) {
  const buttons = fromTemplate("save-template").firstElementChild;
  buttons.addEventListener("click", ({ target }) => target.value && saveChart(chart, target.value));
  chart.element.querySelector("header").append(buttons);
}
