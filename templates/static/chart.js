// One chart: fill a compiled spec with a figure's values, and draw it.

// Vega warns of every layer that has no rows.
const ERRORS_ONLY = 1;
// `ast` makes Vega interpret expressions, which the page's security policy requires.
const EMBED_OPTIONS = { mode: "vega", ast: true, actions: false, renderer: "svg", tooltip: false, hover: false, defaultStyle: false, logLevel: ERRORS_ONLY };
const MOST_LEGEND_ENTRIES = 12;
const compiledSpecs = new Map();

// The runtime has no `compile` of its own, but hands the compiled spec to `patch`.
function compiled(kind) {
  const compile = (resolve) => vegaEmbed(element("div"), RUNCARD_SPECS[kind], {
    ...EMBED_OPTIONS, mode: "vega-lite", patch: (spec) => (resolve(spec), {}),
  });
  if (!compiledSpecs.has(kind)) compiledSpecs.set(kind, new Promise(compile));
  return compiledSpecs.get(kind);
}

// As `fill` in `charts/specs.py`. What is put in is never looked at again, so a name stays text.
function fillSlots(spec, slots) {
  if (Array.isArray(spec)) {
    return spec.length === 1 && slots.has(spec[0]) ? slots.get(spec[0]) : spec.map((item) => fillSlots(item, slots));
  }
  if (spec && typeof spec === "object") {
    return Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, fillSlots(value, slots)]));
  }
  return slots.has(spec) ? slots.get(spec) : spec;
}

class Chart {
  constructor(board, figureElement, figure) {
    Object.assign(this, { board, element: figureElement, figure, stale: true, near: false });
    this.host = figureElement.querySelector(".plot");
    this.title = figureElement.querySelector("header b").textContent;
    this.legend = element("div", "legend");
    figure.wide = figureElement.classList.contains("wide");
    this.host.after(this.legend);
    this.host.setAttribute("role", "img");
    this.host.setAttribute("aria-label", `Chart of ${this.title}`);
    attachTooltip(this);
    attachZoom(this);
    attachSave(this);
  }

  load() {
    return Promise.all(this.figure.lines.map((line) => loadPack(line.pack)));
  }

  async spec({ legend }) {
    const { axis, scale, smoothing, zoom } = this.board.state;
    const lines = resolveLines(this.figure, axis);
    const log = wantsLog(lines, scale);
    const domain = zoom ?? xExtent(lines);
    const data = curveRows(this.figure, lines, { smoothing, log, domain });
    const main = lines.filter((line) => !line.faint);
    const spec = fillSlots(await compiled(log ? "curve-log" : "curve"), new Map(Object.entries({
      "@xDomain": domain,
      "@xTitle": axis === "step" ? this.board.stepName : AXIS_TITLES[axis],
      "@yTitle": shortened(this.figure.yTitle, this.figure.wide ? 40 : 21) + (log ? " (log)" : ""),
      "@names": main.map((line) => line.label),
      "@legend": main.map((line) => line.label),
      "@colours": main.map((line) => line.colour),
      "@dashes": main.map((line) => line.dash ?? [1, 0]),
    })));
    for (const source of spec.data) if (source.name in data) source.values = data[source.name];
    if (!legend || main.length < 2) delete spec.legends;
    else spec.legends.forEach((entry) => (entry.columns = 2));
    Object.assign(this, { lines, data });
    return spec;
  }

  async draw() {
    this.stale = false;
    try {
      await this.load();
    } catch (error) {
      this.host.textContent = `Cannot draw this chart: ${error.message}.`;
      return;
    }
    this.width = this.host.clientWidth;
    const spec = { ...await this.spec({ legend: false }), width: this.width || 320, height: this.host.clientHeight || 190 };
    const canvas = element("div");
    canvas.setAttribute("aria-hidden", "true");
    const { view, finalize } = await vegaEmbed(canvas, spec, EMBED_OPTIONS);
    this.finalize?.();
    Object.assign(this, { view, finalize });
    this.host.replaceChildren(canvas);
    this.showLegend();
  }

  showLegend() {
    const main = this.lines.filter((line) => !line.faint);
    const named = main.length <= MOST_LEGEND_ENTRIES && (main.length > 1 || this.lines.length > 1) ? main : [];
    const missing = this.figure.lines.length - this.lines.length;
    const remarks = [
      this.data.gaps.length && "× NaN or infinite",
      this.data.floor.length && "▾ zero, off the log scale",
      main.length > MOST_LEGEND_ENTRIES && `${main.length} lines: point at one for its name`,
      missing && `${missing} not shown: no ${this.board.state.axis} axis`,
    ];
    this.legend.replaceChildren(
      ...named.map((line) => element("span", "", swatch(line), line.label)),
      ...remarks.filter(Boolean).map((remark) => element("span", "", remark)),
    );
  }
}

function shortened(text, most) {
  return text.length > most ? `…${text.slice(1 - most)}` : text;
}
