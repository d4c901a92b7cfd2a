// @ts-check
// Save a chart as SVG, PNG or CSV.

const IMAGE_SIZE = { width: 640, height: 360 };
const PNG_SCALE = 3;
const MOST_LETTERS_IN_FILE_NAME = 120;
// The browser may still be asking where to save.
const DOWNLOAD_MILLISECONDS = 60_000;

/** @param {Cell} cell */
function csvCell(cell) {
  if (typeof cell !== "string") return cell;
  // A spreadsheet would run a cell that starts like a formula.
  const text = /^\s*[=+\-@]/.test(cell) ? `'${cell}` : cell;
  return `"${text.replaceAll('"', '""')}"`;
}

/** @param {CurveChart | Plot} chart */
function chartCsv(chart) {
  const lines = chart.csvRows().map((row) => `${row.map(csvCell).join(",")}\n`);
  return new Blob(lines, { type: "text/csv" });
}

/**
 * @param {CurveChart | Plot} chart
 * @param {string} format
 * @returns {Promise<Blob>}
 */
async function chartImage(chart, format) {
  const spec = await chart.spec({ legend: true });
  const { width } = IMAGE_SIZE;
  const height = chart.figure.plot?.height ?? IMAGE_SIZE.height;
  // The title of a run's page is the run's name.
  const subtitle = [chart.board.page.dataset.title, ...chart.imageNotes()];
  const title = { text: chart.title, subtitle, anchor: "start", fontSize: 14, subtitleColor: "#555b63", offset: 10 };
  const sized = { ...spec, title, width, height, autosize: "pad", padding: 14 };
  const { view, finalize } = await vegaEmbed(element("div"), sized, EMBED_OPTIONS);
  try {
    if (format === "svg") return new Blob([await view.toSVG()], { type: "image/svg+xml" });
    const canvas = await view.toCanvas(PNG_SCALE);
    return await new Promise((resolve) => canvas.toBlob((blob) => resolve(/** @type {Blob} */ (blob))));
  } finally {
    finalize();
  }
}

/**
 * @param {CurveChart | Plot} chart
 * @param {string} format
 */
async function saveChart(chart, format) {
  await chart.load();
  const file = format === "csv" ? chartCsv(chart) : await chartImage(chart, format);
  const name = `${chart.board.page.dataset.title}-${chart.title}`.replace(/[^\p{L}\p{N}]+/gu, "-");
  const link = element("a");
  link.href = URL.createObjectURL(file);
  link.download = `${name.slice(0, MOST_LETTERS_IN_FILE_NAME)}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MILLISECONDS);
}

/** @param {CurveChart | Plot} chart */
function attachSave(chart) {
  const buttons = fromTemplate("save-template");
  for (const button of buttons.querySelectorAll("button")) {
    button.addEventListener("click", () => saveChart(chart, button.value));
  }
  chart.element.querySelector("header")?.append(...buttons.children);
}
