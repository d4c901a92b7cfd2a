// A chart that carries its own rows: a forest plot, a result against a setting, or scores by step.

class Plot extends Chart {
  constructor(...parts) {
    super(...parts);
    if (this.figure.plot.height) this.host.style.height = `${this.figure.plot.height}px`;
    this.host.addEventListener("pointermove", (event) => {
      const point = event.target.__data__?.datum;
      tooltip.hidden = true;
      if (point?.text) showTooltip(event, element("b", "", point.at ?? ""), element("div", "", point.label, element("b", "", point.text)));
      highlight(this.board, point?.text ? point.label : null);
    });
    this.host.addEventListener("pointerleave", () => {
      tooltip.hidden = true;
      highlight(this.board, null);
    });
  }

  async spec() {
    const { kind, slots, data } = this.figure.plot;
    const spec = fillSlots(await compiled(kind), new Map(Object.entries(slots)));
    for (const source of spec.data) if (source.name in data) source.values = structuredClone(data[source.name]);
    return spec;
  }

  csvRows() {
    const { kind, slots, data } = this.figure.plot;
    if (kind === "forest") {
      return [["group", slots["@xTitle"], "low", "high"], ...data.points.map((p) => [p.label, p.x, p.low, p.high])];
    }
    if (kind === "steps") {
      return [["model", "step", slots["@yTitle"], "low", "high"], ...data.points.map((p) => [p.label, p.x, p.y, p.low, p.high])];
    }
    return [["run", slots["@xTitle"], slots["@yTitle"]], ...data.points.map((p) => [p.label, p.x, p.y])];
  }
}
