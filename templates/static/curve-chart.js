// Lines over training time.

const MOST_LEGEND_ENTRIES = 12;

class CurveChart extends Chart {
  constructor(...parts) {
    super(...parts);
    this.legend = element("div", "legend");
    this.host.after(this.legend);
    attachTooltip(this);
    attachZoom(this);
  }

  get overlaid() {
    return new Set(this.figure.lines.map((line) => (line.pack === "headlines" ? line.key : line.pack))).size > 1;
  }

  async spec({ legend }) {
    const { axis, scale, smoothing, zoom } = this.board.state;
    const lines = resolveLines(this.figure, axis);
    const log = wantsLog(lines, scale);
    const domain = zoom ?? xExtent(lines);
    const data = curveRows(this.figure, lines, { smoothing, log, domain });
    const main = lines.filter((line) => !line.faint);
    const xTitle = (axis === "step" && this.figure.xTitle) || AXIS_TITLES[axis];
    const yTitle = shortened(this.figure.yTitle, this.figure.wide ? 40 : 21);
    const spec = fillSlots(await compiled(log ? "curve-log" : "curve"), curveSlots(lines, xTitle, yTitle, { log, domain }));
    for (const source of spec.data) if (source.name in data) source.values = data[source.name];
    if (!legend || main.length < 2) delete spec.legends;
    else spec.legends.forEach((entry) => (entry.columns = 2));
    Object.assign(this, { lines, data });
    return spec;
  }

  csvRows() {
    const rows = resolveLines(this.figure, "step").flatMap(({ curve, label, factor }) => {
      const [steps, values] = curve.raw;
      const points = Array.from(steps, (step, i) => [label, step, Number((values[i] * factor).toPrecision(7))]);
      return [...points, ...Array.from(curve.gaps, (step) => [label, step, NaN])].sort((a, b) => a[1] - b[1]);
    });
    return [["series", "step", "value"], ...rows];
  }

  showLegend() {
    const main = this.lines.filter((line) => !line.faint);
    const named = main.length <= MOST_LEGEND_ENTRIES && (main.length > 1 || this.lines.length > 1) ? main : [];
    const missing = this.figure.lines.length - this.lines.length;
    const remarks = [
      this.data.gaps.length && "× NaN or infinite",
      this.data.seams.length && "┊ resumed here",
      this.data.floor.length && "▾ zero, off the log scale",
      main.length > MOST_LEGEND_ENTRIES && `${main.length} lines: point at one for its name`,
      this.lines.length > DRAWING.crowd && "Thinned to each stretch's lowest and highest value; zoom in for more",
      missing && `${missing} not shown: not logged by ${this.board.state.axis}`,
    ];
    this.legend.replaceChildren(
      ...named.map((line) => {
        const entry = element("span", "", swatch(line), line.label);
        entry.dataset.series = line.label;
        return entry;
      }),
      ...remarks.filter(Boolean).map((remark) => element("span", "", remark)),
    );
  }
}

function shortened(text, most) {
  return text.length > most ? `…${text.slice(1 - most)}` : text;
}
