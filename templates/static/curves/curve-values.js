// @ts-check
// The values of a chart of curves: as stops to read, in a tooltip, in words, and as a table to save.

const MOST_TOOLTIP_ROWS = 8;
// All that a single float holds.
const CSV_DIGITS = 7;

/**
 * The points of a trace that are in view, with those that are NaN.
 * @param {Trace} trace
 * @param {Extent} domain
 * @returns {CurveStop[]}
 */
function curveStops(trace, [low, high]) {
  const { curve, toX, factor, label } = trace;
  const [steps, values] = curve.raw;
  const stops = [
    ...Array.from(steps, (step, i) => ({ trace, label, step, x: toX(step), value: values[i] * factor })),
    ...Array.from(curve.gaps, (step) => ({ trace, label, step, x: toX(step), value: NaN })),
  ];
  return stops.filter(({ x }) => x >= low && x <= high).sort((a, b) => a.step - b.step);
}

/**
 * The height of the bold line at a stop, if there is one above a faint line.
 * @param {CurveStop} stop
 * @param {number} smoothing
 */
function smoothedValue({ trace, step, value }, smoothing) {
  const points = smoothedPoints(trace, smoothing);
  if (!points || Number.isNaN(value)) return undefined;
  const [steps] = points;
  if (steps.length < 2 || step < steps[0] || step > steps[steps.length - 1]) return undefined;
  return interpolate(points, step) * trace.factor;
}

/**
 * @param {CurveChart} chart
 * @param {CurveStop} stop
 * @returns {Description}
 */
function describeCurves(chart, stop) {
  const { axis, smoothing } = chart.shown;
  /** @param {number} step */
  const stepText = (step) => `${chart.figure.xTitle ?? "Step"} ${step.toLocaleString("en-US")}`;
  let heading = stepText(stop.step);
  if (axis !== "step") heading += ` · ${axis} ${formatNumber(stop.x)}`;

  const stops = chart.stopsAt(stop.x).map((other) => (other.trace === stop.trace ? stop : other));
  const others = chart.byDistance(stops.filter((other) => other !== stop), chart.place(stop));
  const listed = new Set([stop, ...others.slice(0, MOST_TOOLTIP_ROWS - 1)]);
  const twoColumns = [...listed].some(({ trace }) => smoothedPoints(trace, smoothing));

  const table = element("table");
  const head = element("tr", "", element("th", "", element("b", "", heading)));
  if (twoColumns) head.append(element("td", "", "smoothed"), element("td", "", "raw"));
  table.append(head);
  for (const other of stops.filter((candidate) => listed.has(candidate))) {
    const name = element("th", "", other.label);
    if (other.step !== stop.step) name.append(` (${stepText(other.step).toLowerCase()})`);
    const current = other === stop && listed.size > 1;
    table.append(element("tr", current ? "read" : "", name, ...valueCells(other, smoothing, twoColumns)));
  }

  const smoothed = smoothedValue(stop, smoothing);
  let speech = `${heading}, ${stop.label}: ${valueText(stop.value)}`;
  if (smoothed !== undefined) speech += `, smoothed ${formatNumber(smoothed)}`;
  return { content: [table], speech, series: chart.overlaid ? stop.label : null };
}

/**
 * A stop at a gap is NaN whatever was logged, since it has no height.
 * @param {number} value
 */
function valueText(value) {
  return Number.isNaN(value) ? "NaN or infinite" : formatNumber(value);
}

/**
 * Each value stands beside the swatch of the line that shows it.
 * @param {CurveStop} stop
 * @param {number} smoothing
 * @param {boolean} twoColumns
 */
function valueCells(stop, smoothing, twoColumns) {
  const { trace } = stop;
  /**
   * @param {number | undefined} value
   * @param {boolean | undefined} faint
   */
  const cell = (value, faint) => {
    if (value === undefined) return element("td");
    return element("td", "", swatch({ ...trace, faint }), element("b", "", valueText(value)));
  };
  const own = cell(stop.value, trace.faint || Boolean(smoothedPoints(trace, smoothing)));
  if (!twoColumns) return [own];
  // A group's mean is no raw value.
  if (trace.curve.band) return [own, element("td")];
  return [cell(smoothedValue(stop, smoothing), false), own];
}

/**
 * What is in view, against the axis that is chosen.
 * @param {Trace[]} traces
 * @param {View} view
 * @returns {Cell[][]}
 */
function curveTable(traces, { axis, domain }) {
  const otherAxis = axis !== "step";
  /** @type {Cell[][]} */
  const rows = [["series", "step", ...(otherAxis ? [axis] : []), "value", "points"]];
  for (const trace of traces) {
    const note = completeness(trace.curve);
    const { gaps, gapValues } = trace.curve;
    const atGaps = new Map(Array.from(gaps, (step, i) => [step, gapValues[i] * trace.factor]));
    for (const { label, step, x, value: drawn } of curveStops(trace, domain)) {
      const value = atGaps.get(step) ?? drawn;
      const along = axis === "tokens" ? Math.round(x) : Number(x.toPrecision(CSV_DIGITS));
      rows.push([label, step, ...(otherAxis ? [along] : []), Number(value.toPrecision(CSV_DIGITS)), note]);
    }
  }
  return rows;
}

/** @param {Curve} curve */
function completeness({ band, raw, gaps, logged, replaced }) {
  if (band) return "mean of seeds, in bins of one or more steps";
  const kept = raw[0].length + gaps.length;
  const share = `${kept} of the run's ${logged + replaced}`;
  if (kept < logged) {
    return `thinned: ${share}, the lowest and highest of each stretch${replaced ? ", of each step's last value" : ""}`;
  }
  return replaced ? `the last value of each step: ${share}` : "all, as logged";
}
