// @ts-check
// The key under a chart of curves: whose each line is, what its strokes and marks mean, and what it leaves out.

const MOST_LEGEND_ENTRIES = 12;

/**
 * @param {CurveChart} chart
 * @returns {HTMLElement[]}
 */
function keyEntries(chart) {
  const { lines } = chart;
  const { sharesLegend, legendTitle } = chart.figure;
  const main = sharesLegend ? [] : lines.filter((line) => !line.faint);
  const entries = [];
  if (main.length > MOST_LEGEND_ENTRIES) {
    entries.push(element("span", "", `${main.length} lines: pick one on the chart for its name`));
  } else if (lines.length > 1 || chart.board.page.id === "compare") {
    if (legendTitle) entries.push(element("span", "", `${legendTitle}:`));
    // On Compare, even a line alone may be any of the ticked runs.
    const shortLabels = new Map(chart.figure.shortLabels);
    for (const line of main) {
      const entry = element("span", "", swatch(line), shortLabels.get(line.label) ?? line.label);
      entry.dataset.series = line.label;
      entries.push(entry);
    }
  }
  const { bold, faint } = strokeMeanings(chart);
  if (faint || chart.shown.withoutRaw) {
    // Beside names, a bold swatch would pass for one more line.
    const strokes = entries.length === 0 && !sharesLegend && faint
      ? [element("span", "", swatch(lines[0]), bold), element("span", "", swatch({ ...lines[0], faint: true }), faint)]
      : [element("span", "", strokesInWords(chart))];
    // The usual case, which a grid of charts says once.
    for (const entry of strokes) entry.classList.toggle("usual", bold === "smoothed" && faint === "raw");
    entries.push(...strokes);
  }
  return [...entries, ...keyRemarks(chart).map((remark) => element("span", "", remark))];
}

/** @param {CurveChart} chart */
function strokeMeanings({ lines, shown }) {
  const bold = [];
  const faint = [];
  if (lines.some((line) => smoothedPoints(line, shown.smoothing))) {
    bold.push("smoothed");
    if (!shown.withoutRaw) faint.push("raw");
  }
  if (lines.some((line) => line.curve.band)) bold.push("mean of seeds");
  if (lines.some((line) => line.faint)) faint.push("one seed");
  return { bold: bold.join(" or "), faint: faint.join(" or ") };
}

/** @param {CurveChart} chart */
function strokesInWords(chart) {
  const { bold, faint } = strokeMeanings(chart);
  if (!faint) return bold.includes("smoothed") ? "Smoothed." : "";
  // A line too short to be smoothed is bold too, but has no faint line under it.
  return bold ? `Faint: ${faint}. Bold over it: ${bold}.` : `Faint: ${faint}.`;
}

/** @param {CurveChart} chart */
function keyRemarks({ wishes, figure, lines, data, shown }) {
  const { scale, zoom, axis } = wishes;
  const remarks = [];
  if (data.gaps.length) remarks.push("× NaN or infinite");
  if (data.seams.length) remarks.push("┊ resumed here");
  if (data.floor.some(({ y }) => y > 0)) {
    const floor = logFloor(highestInView(lines, shown.domain));
    remarks.push(`▾ ${floor.toExponential()} or less, off the log scale`);
  } else if (data.floor.length) {
    remarks.push("▾ zero, off the log scale");
  }
  const [low, high] = shown.yLimits ?? [-Infinity, Infinity];
  if ([...data.lines, ...data.faint].some(({ y }) => y < low || y > high)) remarks.push("Some values lie beyond the axis");
  if (lines.length) {
    if (scale === "log" && !shown.log) remarks.push(`Linear scale: ${whyNotLog(lines, shown.domain)}`);
    if (zoom && !zoomWithin(lines, zoom)) remarks.push("Shown whole: nothing logged in the zoomed range");
  }
  if (lines.length > DRAWING.crowd) remarks.push("Thinned to each stretch's lowest and highest value; zoom in for more");
  const missing = figure.lines.length - lines.length;
  if (missing) remarks.push(`${missing} not shown: not logged by ${axis}`);
  return remarks;
}
