// Turn a figure and the reader's choices into the rows that its spec draws.

const MOST_POINTS_PER_CHART = 6000;
const CROWD = 40;
const LEAST_POINTS_PER_LINE = 20;
const [MOST_POINTS_WITH_DOTS, MOST_LINES_WITH_DOTS] = [35, 12];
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
  const wanted = scale === "log" || (scale === "auto" && lines.some(({ curve }) => curve.log));
  return wanted && lines.length > 0 && lines.every(positive);
}

// Positions from `first` to `last`: the ends, and the lowest and highest of each stretch, so that no spike is lost.
function thin(values, first, last, most) {
  const size = last - first < most ? 1 : Math.ceil((2 * (last - first + 1)) / most);
  const kept = new Set([first]);
  for (let start = first; start <= last; start += size) {
    let [low, high] = [start, start];
    for (let i = start; i <= Math.min(start + size - 1, last); i++) {
      if (values[i] < values[low]) low = i;
      if (values[i] > values[high]) high = i;
    }
    kept.add(Math.min(low, high)).add(Math.max(low, high));
  }
  return last < first ? [] : [...kept.add(last)];
}

// One point beyond each edge lets a line run to the edge of a zoomed chart.
function visibleRange(steps, toX, [low, high]) {
  let [first, last] = [0, steps.length - 1];
  while (first < last && toX(steps[first + 1]) < low) first++;
  while (first < last && toX(steps[last - 1]) > high) last--;
  return [first, last];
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
  const opacity = Math.max(0.1, 0.38 / Math.sqrt(Math.max(lines.length - 1, 1)));
  // In a crowd, a single line needs less detail still.
  const most = Math.max(LEAST_POINTS_PER_LINE, MOST_POINTS_PER_CHART / Math.max(lines.length, lines.length ** 2 / CROWD));
  for (const { curve, toX, label: series, colour, faint, factor } of lines) {
    const rows = ([steps, values], upper) => thin(values, ...visibleRange(steps, toX, domain), upper || curve.band ? Infinity : most)
      .map((i) => ({ x: toX(steps[i]), y: values[i] * factor, y2: upper?.[i], series, colour, opacity }));
    const raw = rows(curve.raw);
    const drawn = raw.filter(drawable);
    const smooth = !faint && curve.smooth[smoothing - 1];
    if (faint || smooth) data.faint.push(...drawn);
    if (!faint) data.lines.push(...(smooth ? rows(smooth).filter(drawable) : drawn));
    const sparse = !smooth && !curve.band && drawn.length <= MOST_POINTS_WITH_DOTS && lines.length <= MOST_LINES_WITH_DOTS;
    if (!faint && (sparse || raw.length === 1)) data.dots.push(...drawn.filter(inside));
    if (curve.band) data.band.push(...rows([curve.raw[0], curve.band[0]], curve.band[1]).filter(drawable));
    data.floor.push(...raw.filter((row) => !drawable(row) && inside(row)));
    data.gaps.push(...Array.from(curve.gaps, (step) => ({ x: toX(step) })).filter(inside));
  }
  if (lines.length) addMarks(data, figure, lines[0].toX, domain);
  return data;
}

function addMarks(data, figure, toX, [low, high]) {
  const least = (high - low) / 250;
  for (const span of figure.spans ?? []) {
    const [x, x2] = [toX(span.first) - least, toX(span.last) + least];
    if (x2 < low || x > high) continue;
    data.spans.push({ x, x2, colour: span.colour });
    if (data.labels.some(({ label }) => label === span.label)) continue;
    const fits = Math.min(Math.max(x, low), high - (high - low) * 0.01 * span.label.length * (figure.wide ? 0.7 : 2.2));
    const stacked = 13 * data.labels.filter(({ row }) => row < 0 === span.label_below).length;
    data.labels.push({ x: fits, label: span.label, row: span.label_below ? -14 - stacked : (data.gaps.length ? 11 : 2) + stacked });
  }
  data.seams = (figure.seams ?? []).map((step) => ({ x: toX(step) }));
}
