// @ts-check
// Turn a figure and the reader's choices into the rows that its spec draws.
// With the default choices this gives what `charts/rows.py` gives for exports. A test holds the two together.

const AXIS_TITLES = { step: "Step", epoch: "Epoch", tokens: "Tokens" };

/**
 * @param {Numbers} sorted
 * @param {number} value
 */
function firstAtOrAfter(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * @param {Points} points
 * @param {number} x
 */
function interpolate([xs, ys], x) {
  const right = Math.min(Math.max(firstAtOrAfter(xs, x), 1), xs.length - 1);
  const share = (x - xs[right - 1]) / (xs[right] - xs[right - 1] || 1);
  return ys[right - 1] + share * (ys[right] - ys[right - 1]);
}

/**
 * The lines that can be drawn against this axis, each with its curve and its map from steps to x.
 * @param {Figure} figure
 * @param {string} axis
 * @returns {Trace[]}
 */
function resolveLines(figure, axis) {
  return figure.lines.flatMap((line) => {
    /** @type {Pack} */
    const pack = packs.get(line.pack);
    const curve = pack.curve(line.key);
    const points = pack.axes.get(axis);
    if (!curve || (axis !== "step" && !points)) return [];
    return [{ factor: 1, ...line, curve, toX: (step) => (points ? interpolate(points, step) : step) }];
  });
}

/**
 * @param {Trace[]} traces
 * @param {string} scale
 * @param {Extent} domain
 */
function wantsLog(traces, scale, domain) {
  const wanted = scale === "log" || (scale === "auto" && traces.some(({ curve }) => curve.log));
  return wanted && !whyNotLog(traces, domain);
}

/**
 * What rules a log scale out, in words; or nothing.
 * @param {Trace[]} traces
 * @param {Extent} domain
 */
function whyNotLog(traces, domain) {
  if (traces.some(({ curve, factor }) => curve.raw[1].some((y) => y * factor < 0))) return "some values are negative";
  if (highestInView(traces, domain) <= 0) return "no value here is above zero";
  if (traces.some(({ curve, factor }) => !curve.raw[1].some((y) => y * factor > 0))) return "one line is never above zero";
  return "";
}

/**
 * @param {Trace[]} traces
 * @param {Extent} domain
 */
function highestInView(traces, domain) {
  let highest = -Infinity;
  for (const { curve, toX, factor } of traces) {
    const [steps, values] = curve.raw;
    const [first, last] = visibleRange(steps, toX, domain);
    for (let i = first; i <= last; i++) highest = Math.max(highest, values[i] * factor);
  }
  return highest;
}

/**
 * Positions from `first` to `last`: the ends, and the lowest and highest of each stretch, so that no spike is lost.
 * @param {Numbers} values
 * @param {Extent} positions
 * @param {number} most
 */
function extremes(values, [first, last], most) {
  const count = last - first + 1;
  if (count <= 0) return [];
  const stretches = Math.max(Math.floor(most / 2) - 1, 1);
  const size = count <= most ? 1 : Math.ceil(count / stretches);
  const kept = new Set([first]);
  for (let start = first; start <= last; start += size) {
    let [low, high] = [start, start];
    for (let i = start; i <= Math.min(start + size - 1, last); i++) {
      if (values[i] < values[low]) low = i;
      if (values[i] > values[high]) high = i;
    }
    kept.add(Math.min(low, high)).add(Math.max(low, high));
  }
  return [...kept.add(last)];
}

/**
 * One point beyond each edge lets a line run to the edge of a zoomed chart.
 * @param {Numbers} steps
 * @param {Trace["toX"]} toX
 * @param {Extent} domain
 * @returns {Extent}
 */
function visibleRange(steps, toX, [low, high]) {
  let [first, last] = [0, steps.length - 1];
  while (first < last && toX(steps[first + 1]) < low) first++;
  while (first < last && toX(steps[last - 1]) > high) last--;
  return [first, last];
}

/**
 * From the first logged x to the last.
 * @param {Trace[]} traces
 * @returns {Extent}
 */
function loggedExtent(traces) {
  const ends = [];
  for (const { curve, toX } of traces) {
    for (const steps of [curve.raw[0], curve.gaps]) {
      if (steps.length) ends.push(toX(steps[0]), toX(steps[steps.length - 1]));
    }
  }
  return [Math.min(...ends), Math.max(...ends)];
}

/**
 * The x axis of a chart that is not zoomed.
 * @param {Trace[]} traces
 * @returns {Extent}
 */
function xExtent(traces) {
  const [first, last] = loggedExtent(traces);
  return [Math.min(first, 0), Math.max(last, 0) || 1];
}

/**
 * @param {Trace[]} traces
 * @param {{x: string, y: string}} titles
 * @param {View} view
 * @param {Layers} data
 */
function curveSlots(traces, titles, { log, domain, axis, yLimits }, data) {
  const main = traces.filter((trace) => !trace.faint);
  const heights = log ? yLimits ?? heightsOf(data) : [];
  return new Map(Object.entries({
    "@xDomain": domain,
    "@xTitle": titles.x,
    "@xLeastTick": axis === "epoch" ? "0" : "1",
    "@yTicks": heights.length ? logTicks(heights[0], heights[heights.length - 1]) : [],
    "@yTitle": log ? `${titles.y} (log)` : titles.y,
    "@names": main.map((line) => line.label),
    "@colours": main.map((line) => line.colour),
    "@dashes": main.map((line) => line.dash ?? [1, 0]),
  }));
}

/**
 * @param {Figure} figure
 * @param {Trace[]} traces
 * @param {View} view
 */
function curveRows(figure, traces, view) {
  /** @type {Layers} */
  const data = { spans: [], labels: [], seams: [], band: [], faint: [], lines: [], dots: [], gaps: [], floor: [] };
  const floor = view.log ? logFloor(highestInView(traces, view.domain)) : -Infinity;
  for (const trace of traces) addTrace(data, trace, traces.length, { ...view, floor });
  endBands(data, floor);
  if (traces.length) addMarks(data, figure, traces[0].toX, view.domain);
  const [low, high] = view.yLimits ?? [-Infinity, Infinity];
  data.dots = data.dots.filter(({ y }) => y >= low && y <= high);
  return data;
}

/**
 * @param {Layers} data
 * @param {Trace} trace
 * @param {number} lines How many share the chart.
 * @param {View & {floor: number}} view
 */
function addTrace(data, trace, lines, { smoothing, floor, domain, withoutRaw }) {
  const { curve, toX, faint } = trace;
  /** @param {{x: number}} row */
  const inside = ({ x }) => x >= domain[0] && x <= domain[1];

  const raw = traceRows(trace, curve.raw, domain, curve.band ? Infinity : mostPoints(lines));
  const drawn = rowsAbove(raw, floor);
  const smooth = smoothedPoints(trace, smoothing);
  if (faint || (smooth && !withoutRaw)) {
    const opacity = Math.max(DRAWING.least_opacity, DRAWING.opacity / Math.sqrt(Math.max(lines - 1, 1)));
    data.faint.push(...drawn.map((row) => ({ ...row, opacity })));
  }
  let dots = rowsAlone(drawn);
  if (smooth) {
    data.lines.push(...rowsAbove(traceRows(trace, smooth, domain, mostPoints(lines)), floor));
  } else if (!faint) {
    data.lines.push(...drawn);
    const sparse = drawn.length <= DRAWING.most_points_with_dots && lines <= DRAWING.most_lines_with_dots;
    if (sparse && !curve.band) dots = drawn;
  }
  data.dots.push(...dots.filter(inside));
  if (curve.band) {
    const [lows, highs] = curve.band.map((edge) => traceRows(trace, [curve.raw[0], edge], domain, Infinity));
    const band = lows.map((row, i) => ({ ...row, y2: highs[i].y }));
    data.band.push(...band.filter((row) => Number.isFinite(row.y2 - row.y) && row.y2 > floor));
  }
  data.floor.push(...raw.filter((row) => row.y <= floor && inside(row)));
  data.gaps.push(...Array.from(curve.gaps, (step) => ({ x: toX(step) })).filter(inside));
}

/**
 * The bold line over a faint one, if this trace has one.
 * @param {Trace} trace
 * @param {number} smoothing
 * @returns {Points | undefined}
 */
function smoothedPoints({ curve, faint }, smoothing) {
  return faint ? undefined : curve.smooth[smoothing - 1];
}

/**
 * The rows that are on the scale. Two or more in a row that are not break the line.
 * @param {Row[]} rows
 * @param {number} floor
 */
function rowsAbove(rows, floor) {
  const kept = [];
  let [breaks, missed] = [0, 0];
  for (const row of rows) {
    if (row.y <= floor || !Number.isFinite(row.y)) {
      missed++;
      continue;
    }
    if (missed > 1) breaks++;
    missed = 0;
    kept.push({ ...row, piece: row.piece + breaks });
  }
  return kept;
}

/**
 * A piece of one point makes no line, so it needs a dot.
 * @param {Row[]} rows
 */
function rowsAlone(rows) {
  return rows.filter(({ piece }, i) => rows[i - 1]?.piece !== piece && rows[i + 1]?.piece !== piece);
}

/**
 * A band that reaches below a log scale ends at the chart's lower edge.
 * @param {Layers} data
 * @param {number} floor
 */
function endBands(data, floor) {
  const below = data.band.filter((row) => row.y <= floor);
  if (!below.length) return;
  const [lowest] = heightsOf(data).filter((height) => height > floor);
  for (const row of below) row.y = lowest;
}

/**
 * Every y that is drawn, lowest first.
 * @param {Layers} data
 */
function heightsOf({ faint, lines, band }) {
  const rows = [...faint, ...lines, ...band];
  return Float64Array.from([...rows.map((row) => row.y), ...band.map((row) => row.y2)]).sort();
}

/** @param {number} lines */
function mostPoints(lines) {
  const share = DRAWING.points_per_chart / Math.max(lines, lines ** 2 / DRAWING.crowd);
  return Math.max(DRAWING.fewest_points_per_line, Math.floor(share));
}

/**
 * @param {Trace} trace
 * @param {Points} points
 * @param {Extent} domain
 * @param {number} most
 * @returns {Row[]}
 */
function traceRows({ curve, toX, factor, label, colour }, [steps, values], domain, most) {
  const kept = extremes(values, visibleRange(steps, toX, domain), most);
  return kept.map((i) => {
    const piece = curve.restarts.filter((restart) => restart <= steps[i]).length;
    return { x: toX(steps[i]), y: values[i] * factor, series: label, colour, piece };
  });
}

/**
 * @param {Layers} data
 * @param {Figure} figure
 * @param {Trace["toX"]} toX
 * @param {Extent} domain
 */
function addMarks(data, figure, toX, [low, high]) {
  const margin = (high - low) * DRAWING.span_margin;
  for (const span of figure.spans ?? []) {
    const [left, right] = [toX(span.first) - margin, toX(span.last) + margin];
    if (right < low || left > high) continue;
    data.spans.push({ x: left, x2: right, colour: span.colour });
    if (data.labels.every(({ label }) => label !== span.label)) {
      data.labels.push({ x: left, label: span.label, row: span.label_row });
    }
  }
  data.seams = (figure.seams ?? []).map((step) => ({ x: toX(step) }));
}
