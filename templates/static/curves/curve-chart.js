// @ts-check
// Lines over training time.

// How many letters fit along the y axis.
const Y_TITLE_LETTERS = { wide: 40, narrow: 21 };
// To the pointer, a point at its own step is nearer than one at its own height.
const X_WEIGHT = 16;
// Vega's marks for NaN and for values off the scale stand this far inside the chart.
const MARK_INSET = 4;

class CurveChart extends Chart {
  keyHelp = "Left and right arrows read values, up and down change line, Page Up and Page Down leap. + and - zoom, 0 resets.";
  readsDownward = false;
  legend = element("div", "legend key");
  /** @type {Trace[]} */
  lines = [];
  /** @type {View} */
  shown = { axis: "step", smoothing: 0, log: false, domain: [0, 1] };
  data = curveRows(this.figure, this.lines, this.shown);
  /**
   * Listed when they are first read.
   * @type {CurveStop[][] | null}
   */
  stops = null;
  /** @type {Reader} */
  reader = new Reader(this);

  /** @param {ConstructorParameters<typeof Chart>} parts */
  constructor(...parts) {
    super(...parts);
    this.host.after(this.legend);
    if (this.zooms) attachZoom(this);
    attachSave(this);
  }

  get overlaid() {
    const runs = this.figure.lines.map((line) => (line.pack === "headlines" ? line.key : line.pack));
    return new Set(runs).size > 1;
  }

  // A page has one zoom, which means nothing to a chart that its author put on another axis.
  get zooms() {
    return (this.figure.view?.axis ?? DEFAULT_VIEW.axis) === DEFAULT_VIEW.axis;
  }

  /**
   * The author's choices hold for each control that the reader has left alone.
   * @returns {BoardView}
   */
  get wishes() {
    const { state } = this.board;
    const { view } = this.figure;
    if (!view) return state;
    return {
      axis: view.axis,
      scale: state.scale === DEFAULT_VIEW.scale ? view.scale : state.scale,
      smoothing: state.smoothing === DEFAULT_VIEW.smoothing ? view.smoothing : state.smoothing,
      zoom: this.zooms ? state.zoom : null,
    };
  }

  // Follow the page's controls.
  update() {
    const { axis, scale, smoothing, zoom } = this.wishes;
    const { view } = this.figure;
    this.lines = resolveLines(this.figure, axis);
    const domain = zoomWithin(this.lines, zoom) ?? view?.x_limits ?? xExtent(this.lines);
    const log = wantsLog(this.lines, scale, domain);
    // A log scale cannot start at zero.
    const yLimits = log && view?.y_limits && view.y_limits[0] <= 0 ? null : view?.y_limits;
    this.shown = { axis, smoothing, domain, log, yLimits, withoutRaw: view?.raw === false };
    this.data = curveRows(this.figure, this.lines, this.shown);
    this.stops = null;
  }

  /** @param {{legend: boolean}} options */
  async spec({ legend }) {
    this.update();
    const { figure, lines, shown, data } = this;
    const axis = /** @type {keyof typeof AXIS_TITLES} */ (shown.axis);
    const letters = this.element.classList.contains("wide") ? Y_TITLE_LETTERS.wide : Y_TITLE_LETTERS.narrow;
    const titles = { x: ((axis === "step" || figure.view) && figure.xTitle) || AXIS_TITLES[axis], y: shortened(figure.yTitle ?? "", letters) };
    // A panel's heading says it already, and has room for all of it.
    if (figure.sharesLegend && figure.yTitle === this.title && !legend) titles.y = "";
    const spec = await filledSpec(shown.log ? "curve-log" : "curve", curveSlots(lines, titles, shown, data), { ...data });
    if (shown.yLimits) {
      const y = spec.scales.find((scale) => "name" in scale && scale.name === "y");
      Object.assign(/** @type {object} */ (y), { domain: shown.yLimits, nice: false, padding: 0 });
    }
    if (legend && lines.filter((line) => !line.faint).length > 1) {
      for (const entry of spec.legends ?? []) entry.columns = 2;
    } else {
      delete spec.legends;
    }
    return spec;
  }

  /** @param {Parameters<Chart["embed"]>} parts */
  embed(...parts) {
    return embedCurves(...parts);
  }

  finish() {
    // The style sheet lightens faint lines on a dark page, from their colour and their opacity.
    const faint = /** @type {NodeListOf<SVGElement>} */ (this.host.querySelectorAll(".mark-line path[opacity]"));
    for (const path of faint) {
      path.classList.add("raw");
      path.style.color = path.getAttribute("stroke") ?? "";
      path.style.setProperty("--faint", path.getAttribute("opacity"));
    }
    this.legend.replaceChildren(...keyEntries(this));
    this.reader.redrawn();
  }

  // Bold lines first, since the keys start on the first track.
  tracks() {
    this.stops ??= [...this.lines]
      .sort((a, b) => Number(a.faint ?? false) - Number(b.faint ?? false))
      .map((trace) => curveStops(trace, this.shown.domain));
    return this.stops;
  }

  /**
   * Each line's nearest.
   * @param {number} x
   */
  stopsAt(x) {
    return this.tracks().filter((track) => track.length).map((track) => nearestStop(track, x));
  }

  /**
   * @param {CurveStop[]} stops
   * @param {Pixel} pixel
   */
  byDistance(stops, pixel) {
    /** @param {CurveStop} stop */
    const distance = (stop) => {
      const { x, y } = this.place(stop);
      return X_WEIGHT * Math.abs(x - pixel.x) + Math.abs(y - pixel.y);
    };
    return [...stops].sort((a, b) => distance(a) - distance(b));
  }

  /**
   * @param {Pixel} pixel
   * @returns {Stop | undefined}
   */
  nearest(pixel) {
    return this.byDistance(this.stopsAt(this.view.scale("x").invert(pixel.x)), pixel)[0];
  }

  /** @param {Stop} stop */
  place(stop) {
    const { value } = /** @type {CurveStop} */ (stop);
    const x = this.view.scale("x")(stop.x);
    if (Number.isNaN(value)) return { x, y: MARK_INSET };
    const bottom = this.view.height() - MARK_INSET;
    const y = this.view.scale("y")(value);
    return { x, y: Number.isFinite(y) ? clamp(y, 0, bottom) : bottom };
  }

  /** @param {Stop} stop */
  describe(stop) {
    return describeCurves(this, /** @type {CurveStop} */ (stop));
  }

  // What an image must say in place of the page around it.
  imageNotes() {
    const main = this.lines.filter((line) => !line.faint);
    const name = main.length === 1 && main[0].label !== this.title ? main[0].label : "";
    return [name, strokesInWords(this), ...keyRemarks(this)].filter(Boolean);
  }

  csvRows() {
    this.update();
    return curveTable(this.lines, this.shown);
  }
}

/**
 * @param {string} text
 * @param {number} most
 */
function shortened(text, most) {
  return text.length > most ? `…${text.slice(1 - most)}` : text;
}
