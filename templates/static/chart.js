// One chart: fill a compiled spec with a figure's values, and draw it.

// Vega warns of every layer that has no rows.
const ERRORS_ONLY = 1;
// `ast` makes Vega interpret expressions, which the page's security policy requires.
const EMBED_OPTIONS = { mode: "vega", ast: true, actions: false, renderer: "svg", tooltip: false, hover: false, defaultStyle: false, logLevel: ERRORS_ONLY };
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
    figure.wide = figureElement.classList.contains("wide");
    this.host.setAttribute("role", "img");
    this.host.setAttribute("aria-label", `Chart of ${this.title}`);
    attachSave(this);
  }

  load() {
    return Promise.all(this.figure.lines.map((line) => loadPack(line.pack)));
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
    this.showLegend?.();
    dimOthers(this);
  }
}
