// @ts-check
// A chart that carries its own rows: a forest plot, a result against a setting, or scores by step.

class Plot extends Chart {
  keyHelp = "The arrow keys read values.";
  plot = /** @type {PlotData} */ (this.figure.plot);
  readsDownward = this.plot.kind === "forest";
  remark = element("div", "legend");
  /** @type {PlotStop[][]} */
  stops = [];
  /** @type {Reader} */
  reader = new Reader(this);

  /** @param {ConstructorParameters<typeof Chart>} parts */
  constructor(...parts) {
    super(...parts);
    if (this.plot.height) this.host.style.height = `${this.plot.height}px`;
    this.host.after(this.remark);
    attachSave(this);
  }

  /** @param {{legend: boolean}} options */
  async spec({ legend }) {
    const { kind, slots, data } = this.plot;
    const spec = await filledSpec(kind, new Map(Object.entries(slots)), structuredClone(data));
    keepLabelsApart(spec, this.plot);
    // A forest plot has its names on the axis.
    if (legend && kind !== "forest") {
      const colours = new Map(data.points.map((point) => [point.label, point.colour]));
      spec.scales.push({ name: "names", type: "ordinal", domain: [...colours.keys()], range: [...colours.values()] });
      spec.legends = [{ fill: "names", columns: 2, symbolSize: 60, symbolStrokeWidth: 0 }];
    }
    return spec;
  }

  finish() {
    this.remark.textContent = this.board.state.scale === "log" ? "Scale unchanged: Log applies to training curves" : "";
    this.stops = this.listStops();
    this.reader.redrawn();
  }

  // Scores by step have a track per model. The other kinds have one, from top to bottom or from left to right.
  listStops() {
    const stops = this.plot.data.points.map((point) => ({ point, label: point.label, x: this.view.scale("x")(point.x) }));
    if (this.readsDownward) return [stops];
    stops.sort((a, b) => a.x - b.x);
    if (this.plot.kind !== "steps") return [stops];
    const labels = new Set(this.plot.data.points.map((point) => point.label));
    return [...labels].map((label) => stops.filter((stop) => stop.label === label));
  }

  tracks() {
    return this.stops;
  }

  /**
   * @param {Pixel} pixel
   * @returns {Stop | undefined}
   */
  nearest(pixel) {
    /** @param {Stop} stop */
    const distance = (stop) => {
      const { x, y } = this.place(stop);
      return Math.hypot(this.readsDownward ? 0 : x - pixel.x, y - pixel.y);
    };
    return this.stops.flat().sort((a, b) => distance(a) - distance(b))[0];
  }

  /** @param {Stop} stop */
  place(stop) {
    const { point } = /** @type {PlotStop} */ (stop);
    if (point.state === "failed") return { x: stop.x, y: point.atTop ? 0 : this.view.height() };
    return { x: stop.x, y: this.view.scale("y")(this.readsDownward ? point.label : point.y) };
  }

  /**
   * @param {Stop} stop
   * @returns {Description}
   */
  describe(stop) {
    const { point } = /** @type {PlotStop} */ (stop);
    let heading = point.at ?? this.plot.slots["@xTitle"];
    if (this.plot.kind.startsWith("dots")) heading += ` ${typeof point.x === "number" ? formatNumber(point.x) : point.x}`;
    return {
      content: [element("b", "", heading), element("div", "", point.label, element("b", "", point.text))],
      speech: `${heading}, ${point.label}: ${point.text}`,
      series: point.label,
    };
  }

  imageNotes() {
    return [];
  }

  /** @returns {Cell[][]} */
  csvRows() {
    const { kind, slots, data: { points } } = this.plot;
    if (kind === "forest") {
      const rows = points.map(({ label, x, low, high }) => [label, x, low, high]);
      return [["group", slots["@xTitle"], "low", "high"], ...rows];
    }
    if (kind === "steps") {
      const rows = points.map(({ label, x, y, low, high }) => [label, x, y, low, high]);
      return [["model", "step", slots["@yTitle"], "low", "high"], ...rows];
    }
    if (points.some((point) => point.reason)) {
      const rows = points.map(({ label, x, y, reason }) => [label, x, y ?? "", reason ?? ""]);
      return [["run", slots["@xTitle"], slots["@yTitle"], "set aside"], ...rows];
    }
    return [["run", slots["@xTitle"], slots["@yTitle"]], ...points.map(({ label, x, y }) => [label, x, y])];
  }
}
