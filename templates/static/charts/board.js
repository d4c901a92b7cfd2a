// @ts-check
// A page's charts and the controls that they share. A chart is drawn when it nears the screen.

/** @typedef {{smoothing: number, scale: string, axis: string, zoom: Extent | null}} BoardView */

/** @type {BoardView} */
const DEFAULT_VIEW = { smoothing: 2, scale: "auto", axis: "step", zoom: null };
// A zoom means nothing on another axis, so a link that sets one of these drops the other.
const ZOOM_KEYS = ["axis", "zoom"];
// The ends of a zoom are kept to this many digits of its width, which is finer than a pixel.
const ZOOM_DIGITS = 4;

/**
 * @param {Extent} zoom
 * @returns {Extent}
 */
function roundedZoom([low, high]) {
  const decimals = ZOOM_DIGITS - Math.floor(Math.log10(high - low));
  /** @param {number} end */
  const rounded = (end) => Number(end.toFixed(clamp(decimals, 0, 20)));
  return [rounded(low), rounded(high)];
}

/**
 * @param {string | null} text
 * @returns {Extent | null}
 */
function parseZoom(text) {
  const ends = text?.split("~").map(Number) ?? [];
  return ends.length === 2 && ends.every(Number.isFinite) && ends[0] < ends[1] ? [ends[0], ends[1]] : null;
}

/** @param {BoardView} view */
function viewKeys({ smoothing, scale, axis, zoom }) {
  return {
    smoothing: smoothing === DEFAULT_VIEW.smoothing ? null : String(smoothing),
    scale: scale === DEFAULT_VIEW.scale ? null : scale,
    axis: axis === DEFAULT_VIEW.axis ? null : axis,
    zoom: zoom ? zoom.join("~") : null,
  };
}

/** @param {any} chart */
function pixelsOffScreen(chart) {
  const { top, bottom } = chart.host.getBoundingClientRect();
  return Math.max(0, -bottom, top - innerHeight);
}

class Board {
  /** @param {HTMLElement} page */
  constructor(page) {
    this.page = page;
    this.state = { ...DEFAULT_VIEW };
    /** @type {Map<Element, any>} */
    this.charts = new Map();
    this.drawing = false;
    this.controls = /** @type {HTMLElement | null} */ (page.querySelector(".controls"));
    this.nearness = new IntersectionObserver((entries) => this.approached(entries), { rootMargin: "300px" });
    new ResizeObserver(() => this.resized()).observe(page);
    if (this.controls) this.addControls(this.controls);
    attachHighlight(this);
    const figures = JSON.parse(page.querySelector("script.figures")?.textContent ?? "{}");
    for (const [id, figure] of Object.entries(figures)) {
      this.add(/** @type {HTMLElement} */ (document.getElementById(id)), figure);
    }
  }

  /**
   * @param {HTMLElement} figureElement
   * @param {any} figure
   * @returns {any}
   */
  add(figureElement, figure) {
    const chart = figure.plot ? new Plot(this, figureElement, figure) : new CurveChart(this, figureElement, figure);
    this.charts.set(figureElement, chart);
    this.nearness.observe(figureElement);
    // Printing cannot wait for data, so it is loaded ahead of need. A failure is told when the chart is drawn.
    chart.load().catch(() => {});
    return chart;
  }

  /** @param {HTMLElement} controls */
  addControls(controls) {
    controls.append(fromTemplate("controls-template"));
    const axes = ["step", ...(controls.dataset.axes ?? "").split(" ")];
    const axis = /** @type {HTMLSelectElement} */ (controls.querySelector("[name=axis]"));
    for (const option of [...axis.options]) {
      if (!axes.includes(option.value)) option.remove();
    }
    /** @type {HTMLElement} */ (axis.closest("label")).hidden = axis.options.length === 1;
    controls.addEventListener("change", ({ target }) => {
      const { name, value } = /** @type {HTMLSelectElement} */ (target);
      if (name === "smoothing") this.set({ smoothing: Number(value) });
      if (name === "scale") this.set({ scale: value });
      if (name === "axis") this.set({ axis: value, zoom: null });
    });
    controls.querySelector("[name=reset]")?.addEventListener("click", () => {
      // The button is about to be hidden.
      focusWithoutScrolling(controls);
      this.set({ zoom: null });
    });
  }

  /**
   * A reader's change, which goes into the address.
   * @param {Partial<BoardView>} change
   */
  set(change) {
    const view = { ...this.state, ...change };
    if (change.zoom) view.zoom = roundedZoom(change.zoom);
    setAddress(viewKeys(view));
    this.show(view);
  }

  /** An address may be mistyped, or older than the report: what the controls do not offer is left at its default. */
  restore() {
    const axis = this.offered("axis");
    const lacksAxis = axis === null && addressValue("axis") !== null;
    this.show({
      smoothing: Number(this.offered("smoothing") ?? DEFAULT_VIEW.smoothing),
      scale: this.offered("scale") ?? DEFAULT_VIEW.scale,
      axis: axis ?? DEFAULT_VIEW.axis,
      zoom: lacksAxis ? null : parseZoom(addressValue("zoom")),
    });
  }

  /** @param {string} name */
  offered(name) {
    const asked = addressValue(name);
    const options = this.controls?.querySelectorAll(`[name=${name}] option`) ?? [];
    return [...options].some((option) => option.getAttribute("value") === asked) ? asked : null;
  }

  /** @param {BoardView} view */
  show(view) {
    if (JSON.stringify(view) === JSON.stringify(this.state)) return;
    this.state = { ...view };
    if (this.controls) this.setControls(this.controls);
    for (const chart of this.charts.values()) chart.stale = true;
    this.drawNearest();
  }

  /** @param {HTMLElement} controls */
  setControls(controls) {
    for (const name of /** @type {const} */ (["smoothing", "scale", "axis"])) {
      /** @type {HTMLSelectElement} */ (controls.querySelector(`[name=${name}]`)).value = String(this.state[name]);
    }
    const zoomed = this.state.zoom !== null;
    controls.querySelector("[name=reset]")?.toggleAttribute("hidden", !zoomed);
    for (const hint of controls.querySelectorAll(".hint")) hint.toggleAttribute("hidden", zoomed);
  }

  /** @param {IntersectionObserverEntry[]} entries */
  approached(entries) {
    for (const entry of entries) this.charts.get(entry.target).near = entry.isIntersecting;
    this.drawNearest();
  }

  resized() {
    if (!this.page.clientWidth || matchMedia("print").matches) return;
    this.markResized();
    this.drawNearest();
  }

  markResized() {
    for (const chart of this.charts.values()) {
      if (chart.width !== chart.host.clientWidth) chart.stale = true;
    }
  }

  // One at a time, those on screen first, and with a frame in between, so that the page keeps answering.
  async drawNearest() {
    if (this.drawing) return;
    this.drawing = true;
    try {
      for (;;) {
        const waiting = [...this.charts.values()].filter((chart) => chart.stale && chart.near);
        if (!waiting.length) break;
        waiting.sort((a, b) => pixelsOffScreen(a) - pixelsOffScreen(b));
        await waiting[0].draw();
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      }
    } finally {
      this.drawing = false;
    }
  }

  // With its data loaded, drawing needs only microtasks, and these finish before the browser prints.
  drawAll() {
    this.markResized();
    const waiting = [...this.charts.values()].filter((chart) => chart.stale && !chart.element.hidden);
    return Promise.all(waiting.map((chart) => chart.draw()));
  }
}
