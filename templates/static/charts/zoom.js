// @ts-check
// Zoom a page's charts together: by a drag of the mouse, by the keys + and -, or by a button that a tap brings up.

const LEAST_DRAG_PIXELS = 6;
const ZOOM_FACTOR = 3;
// A zoom shows at least this many steps, or on another axis this share of the whole.
const FEWEST_STEPS_IN_VIEW = 2;
const LEAST_SHARE_IN_VIEW = 1e-5;
// A zoom's ends are rounded, so one that is all but the whole counts as none.
const MOST_SHARE_IN_VIEW = 0.99;

/**
 * The part of a page's zoom that a chart can follow. Nothing if none of its lines reaches into it.
 * @param {Trace[]} traces
 * @param {Extent | null} zoom
 * @returns {Extent | null}
 */
function zoomWithin(traces, zoom) {
  if (!zoom) return null;
  const [start, end] = xExtent(traces);
  const [low, high] = [Math.max(zoom[0], start), Math.min(zoom[1], end)];
  const reached = traces.some((trace) => {
    const [first, last] = loggedExtent([trace]);
    return first <= high && last >= low;
  });
  return reached && low < high ? [low, high] : null;
}

/**
 * @param {CurveChart} chart
 * @param {number} centre
 * @param {number} width
 */
function zoomAround({ board, lines }, centre, width) {
  const [start, end] = xExtent(lines);
  const least = board.state.axis === "step" ? FEWEST_STEPS_IN_VIEW : (end - start) * LEAST_SHARE_IN_VIEW;
  const shown = Math.max(width, least);
  const low = clamp(centre - shown / 2, start, end - shown);
  const whole = shown >= (end - start) * MOST_SHARE_IN_VIEW;
  board.set({ zoom: whole ? null : [low, low + shown] });
}

/**
 * Around the value that is being read.
 * @param {CurveChart} chart
 * @param {number} factor Above 1 to zoom in.
 */
function zoomBy(chart, factor) {
  if (!chart.drawn) return;
  // From the page's zoom, since the drawing may be a key press behind.
  const [low, high] = zoomWithin(chart.lines, chart.board.state.zoom) ?? chart.figure.view?.x_limits ?? xExtent(chart.lines);
  zoomAround(chart, chart.reader.stop?.x ?? (low + high) / 2, (high - low) / factor);
}

/** @param {CurveChart} chart */
function attachZoom(chart) {
  attachDrag(chart);
  chart.host.addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    // With these, the same keys zoom the browser.
    if (ctrlKey || metaKey || altKey) return;
    if (key === "+" || key === "=") zoomBy(chart, ZOOM_FACTOR);
    if (key === "-") zoomBy(chart, 1 / ZOOM_FACTOR);
    if (key === "0") chart.board.set({ zoom: null });
  });
  const button = element("button", "", "Zoom in here");
  button.type = "button";
  button.addEventListener("click", () => zoomBy(chart, ZOOM_FACTOR));
  chart.host.after(element("div", "touch-zoom", button));
}

/**
 * Only a mouse drags: a finger that slides is reading or scrolling. A double click undoes it.
 * @param {CurveChart} chart
 */
function attachDrag(chart) {
  const { host } = chart;
  const selection = element("div", "selection");
  /** @type {number | null} */
  let start = null;
  const stop = () => {
    start = null;
    selection.remove();
  };
  host.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "mouse" || event.button !== 0 || !chart.drawn) return;
    start = chart.pixelOf(event).x;
    host.setPointerCapture(event.pointerId);
  });
  host.addEventListener("pointermove", (event) => {
    if (start === null) return;
    const end = chart.pixelOf(event).x;
    const area = chart.area();
    Object.assign(selection.style, {
      left: `${area.x + Math.min(start, end)}px`,
      width: `${Math.abs(end - start)}px`,
      top: `${area.y}px`,
      height: `${area.height}px`,
    });
    host.append(selection);
  });
  host.addEventListener("pointerup", (event) => {
    if (start === null) return;
    const pixels = [start, chart.pixelOf(event).x];
    stop();
    if (Math.abs(pixels[1] - pixels[0]) < LEAST_DRAG_PIXELS) return;
    const [from, to] = pixels.map(chart.view.scale("x").invert);
    zoomAround(chart, (from + to) / 2, Math.abs(to - from));
  });
  host.addEventListener("pointercancel", stop);
  host.addEventListener("dblclick", () => {
    if (chart.reader.input === "mouse") chart.board.set({ zoom: null });
  });
}
