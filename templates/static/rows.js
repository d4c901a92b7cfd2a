// Turn a figure and the reader's choices into the rows that its spec draws.

const MOST_POINTS_PER_CHART = 6000;
const MOST_POINTS_WITH_DOTS = 35;
const AXIS_TITLES = { step: "Step", epoch: "Epoch", tokens: "Tokens" };

function firstAtOrAfter(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function interpolate(xs, ys, x) {
  const right = Math.min(Math.max(firstAtOrAfter(xs, x), 1), xs.length - 1);
  const share = (x - xs[right - 1]) / (xs[right] - xs[right - 1] || 1);
  return ys[right - 1] + share * (ys[right] - ys[right - 1]);
}

// The lines that can be drawn against this axis, each with its curve and its map from steps to x.
function resolveLines(figure, axis) {
  return figure.lines.flatMap((line) => {
    const pack = packs.get(line.pack);
    const curve = pack.curve(line.key);
    const points = pack.axes.get(axis);
    if (!curve || (axis !== "step" && !points)) return [];
    return [{ factor: 1, ...line, curve, toX: (step) => (points ? interpolate(...points, step) : step) }];
  });
}

function wantsLog(lines, scale) {
  const positive = ({ curve, factor }) =>
    factor > 0 && curve.raw[1].every((y) => y >= 0) && curve.raw[1].some((y) => y > 0);
  if (scale === "linear" || !lines.length || !lines.every(positive)) return false;
  return scale === "log" || lines.some(({ curve }) => curve.log);
}

// Keeps the lowest and highest of each stretch, so that no spike is lost.
function thin(rows, most) {
  if (rows.length <= most) return rows;
  const size = Math.ceil((2 * rows.length) / most);
  const kept = new Set([0]);
  for (let start = 0; start < rows.length; start += size) {
    let [low, high] = [start, start];
    for (let i = start; i < Math.min(start + size, rows.length); i++) {
      if (rows[i].y < rows[low].y) low = i;
      if (rows[i].y > rows[high].y) high = i;
    }
    kept.add(Math.min(low, high)).add(Math.max(low, high));
  }
  return [...kept.add(rows.length - 1)].map((i) => rows[i]);
}

function xExtent(lines) {
  const ends = lines.flatMap(({ curve, toX }) =>
    [curve.raw[0], curve.gaps].filter((steps) => steps.length).flatMap((steps) => [toX(steps[0]), toX(steps.at(-1))]));
  const [low, high] = ends.length ? [Math.min(...ends), Math.max(...ends)] : [0, 1];
  return [Math.min(low, 0), high > 0 ? high : 1];
}

function curveRows(figure, lines, { smoothing, log, domain }) {
  const data = { spans: [], labels: [], seams: [], band: [], faint: [], lines: [], dots: [], gaps: [], floor: [] };
  const inside = ({ x }) => x >= domain[0] && x <= domain[1];
  const drawable = ({ y }) => !log || y > 0;
  const opacity = lines.length > 2 ? 0.2 : 0.38;
  const most = Math.max(24, MOST_POINTS_PER_CHART / lines.length);
  for (const { curve, toX, label: series, colour, faint, factor } of lines) {
    const rows = ([steps, values]) => Array.from(steps, (step, i) => ({ x: toX(step), y: values[i] * factor, series, colour }));
    // One point beyond each edge lets a line run to the edge of a zoomed chart.
    const shown = (all) => all.filter((_, i) => (all[i + 1] ?? all[i]).x >= domain[0] && (all[i - 1] ?? all[i]).x <= domain[1]);
    const raw = rows(curve.raw);
    const drawn = thin(shown(raw.filter(drawable)), most);
    const smooth = curve.smooth[smoothing - 1] && thin(shown(rows(curve.smooth[smoothing - 1]).filter(drawable)), most);
    if (faint || smooth) data.faint.push(...drawn.map((row) => ({ ...row, opacity })));
    if (!faint) data.lines.push(...(smooth || drawn));
    if (!faint && !smooth && !curve.band && drawn.length <= MOST_POINTS_WITH_DOTS && lines.length < 13) data.dots.push(...drawn.filter(inside));
    else if (!faint && raw.length === 1) data.dots.push(...drawn.filter(inside));
    if (curve.band) {
      const [low, high] = curve.band;
      data.band.push(...shown(raw.map((row, i) => ({ ...row, y: low[i], y2: high[i] }))).filter(drawable));
    }
    data.floor.push(...raw.filter((row) => !drawable(row) && inside(row)));
    data.gaps.push(...Array.from(curve.gaps, (step) => ({ x: toX(step) })).filter(inside));
  }
  if (lines.length) addMarks(data, figure, lines[0].toX, domain);
  return data;
}

function addMarks(data, figure, toX, [low, high]) {
  const least = (high - low) / 250;
  const labelled = new Set();
  for (const span of figure.spans ?? []) {
    const [x, x2] = [toX(span.first) - least, toX(span.last) + least];
    if (x2 < low || x > high) continue;
    data.spans.push({ x, x2, colour: span.colour });
    if (labelled.has(span.label)) continue;
    const fits = Math.min(Math.max(x, low), high - (high - low) * 0.01 * span.label.length * (figure.wide ? 0.7 : 2.2));
    data.labels.push({ x: fits, label: span.label, row: 2 + 13 * labelled.size });
    labelled.add(span.label);
  }
  data.seams = (figure.seams ?? []).map((step) => ({ x: toX(step) }));
}
