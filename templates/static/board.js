// A page's charts and the controls that they share. A chart is drawn when it nears the screen.

const DEFAULT_VIEW = { smoothing: 2, scale: "auto", axis: "step", zoom: null };

class Board {
  constructor(page) {
    Object.assign(this, { page, state: { ...DEFAULT_VIEW }, charts: new Map(), drawing: false });
    this.controls = page.querySelector(".controls");
    this.nearness = new IntersectionObserver((entries) => {
      for (const entry of entries) Object.assign(this.charts.get(entry.target) ?? {}, { near: entry.isIntersecting });
      this.drawNearest();
    }, { rootMargin: "300px" });
    new ResizeObserver(() => this.resized()).observe(page);
    if (this.controls) this.addControls();
    attachHighlight(this);
    const figures = JSON.parse(page.querySelector("script.figures")?.textContent ?? "{}");
    for (const [id, figure] of Object.entries(figures)) this.add(document.getElementById(id), figure);
  }

  add(figureElement, figure) {
    const chart = new (figure.plot ? Plot : CurveChart)(this, figureElement, figure);
    this.charts.set(figureElement, chart);
    this.nearness.observe(figureElement);
    // Printing cannot wait for data, so it is loaded ahead of need.
    chart.load().catch(() => {});
    return chart;
  }

  addControls() {
    const { controls } = this;
    controls.append(fromTemplate("controls-template"));
    const axes = ["step", ...controls.dataset.axes.split(" ")];
    const options = controls.querySelectorAll("[name=axis] option");
    for (const option of options) if (!axes.includes(option.value)) option.remove();
    options[0].closest("label").hidden = !controls.dataset.axes;
    controls.addEventListener("change", ({ target: { name, value } }) => {
      this.set(name === "axis" ? { axis: value, zoom: null } : { [name]: name === "smoothing" ? Number(value) : value });
    });
    controls.querySelector("[name=reset]").addEventListener("click", () => this.set({ zoom: null }));
  }

  set(change) {
    Object.assign(this.state, change);
    for (const select of this.controls.querySelectorAll("select")) select.value = this.state[select.name];
    this.controls.querySelector("[name=reset]").hidden = !this.state.zoom;
    this.controls.querySelector(".hint").hidden = Boolean(this.state.zoom);
    for (const chart of this.charts.values()) chart.stale = true;
    this.onChange?.();
    this.drawNearest();
  }

  resized() {
    if (!this.page.clientWidth || matchMedia("print").matches) return;
    for (const chart of this.charts.values()) chart.stale ||= chart.width !== chart.host.clientWidth;
    this.drawNearest();
  }

  // One at a time, those on screen first, and with a frame in between, so that the page keeps answering.
  async drawNearest() {
    if (this.drawing) return;
    this.drawing = true;
    const offScreen = (chart) => {
      const { top, bottom } = chart.host.getBoundingClientRect();
      return Math.max(0, -bottom, top - innerHeight);
    };
    try {
      for (;;) {
        const waiting = [...this.charts.values()].filter((chart) => chart.stale && chart.near);
        if (!waiting.length) break;
        await waiting.sort((a, b) => offScreen(a) - offScreen(b))[0].draw();
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
      }
    } finally {
      this.drawing = false;
    }
  }

  // With its data loaded, drawing needs only microtasks, and these finish before the browser prints.
  drawAll() {
    for (const chart of this.charts.values()) if (chart.stale && !chart.element.hidden) chart.draw();
  }
}
