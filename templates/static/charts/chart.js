// @ts-check
// One chart: fill a compiled spec with a figure's values, and draw it.

// Vega warns of every layer that has no rows.
const ERRORS_ONLY = 1;
const EMBED_OPTIONS = {
  mode: "vega",
  // Makes Vega interpret expressions, which the page's security policy requires.
  ast: true,
  actions: false,
  renderer: "svg",
  tooltip: false,
  hover: false,
  defaultStyle: false,
  logLevel: ERRORS_ONLY,
};
// For a chart that is drawn while it is not laid out.
const FALLBACK_SIZE = { width: 320, height: 190 };
/** @type {Map<string, Promise<VegaSpec>>} */
const compiledSpecs = new Map();
const vegaLoaded = loadVega();

/** A site has loaded it already. A single file holds it packed, and the security policy names its hash. */
async function loadVega() {
  const packed = inlinePack("vega");
  if (!packed) return;
  const source = new TextDecoder().decode(await inflate(packed));
  document.head.append(element("script", "", source));
}

/**
 * The runtime has no `compile` of its own, but hands the compiled spec to `patch`.
 * @param {string} kind
 */
function compiled(kind) {
  const compiling = compiledSpecs.get(kind) ?? new Promise((resolve) => {
    /** @param {VegaSpec} spec */
    const patch = (spec) => {
      resolve(spec);
      return {};
    };
    vegaEmbed(element("div"), RUNCARD_SPECS[kind], { ...EMBED_OPTIONS, mode: "vega-lite", patch });
  });
  compiledSpecs.set(kind, compiling);
  return compiling;
}

/**
 * As `fill` in `charts/specs.py`. What is put in is never looked at again, so a name stays text.
 * @param {unknown} spec
 * @param {Map<unknown, unknown>} slots
 * @returns {unknown}
 */
function fillSlots(spec, slots) {
  if (Array.isArray(spec)) {
    if (spec.length === 1 && slots.has(spec[0])) return slots.get(spec[0]);
    return spec.map((item) => fillSlots(item, slots));
  }
  if (spec && typeof spec === "object") {
    return Object.fromEntries(Object.entries(spec).map(([key, value]) => [key, fillSlots(value, slots)]));
  }
  return slots.has(spec) ? slots.get(spec) : spec;
}

/**
 * @param {string} kind
 * @param {Map<string, unknown>} slots
 * @param {Record<string, object[]>} layers The rows of each.
 */
async function filledSpec(kind, slots, layers) {
  const spec = /** @type {VegaSpec} */ (fillSlots(await compiled(kind), slots));
  for (const source of spec.data) {
    if (source.name in layers) source.values = layers[source.name];
  }
  return spec;
}

// What `CurveChart` and `Plot` share. Each adds `spec`, `finish`, and what a `Reader` and saving ask for.
class Chart {
  stale = true;
  near = false;
  dimmed = false;
  width = 0;
  /** @type {Embedded | null} */
  drawn = null;

  /**
   * @param {ChartBoard} board
   * @param {HTMLElement} figureElement
   * @param {Figure} figure
   */
  constructor(board, figureElement, figure) {
    this.board = board;
    this.element = figureElement;
    this.figure = figure;
    this.host = /** @type {HTMLElement} */ (figureElement.querySelector(".plot"));
    this.title = figureElement.querySelector("header b")?.textContent ?? "";
  }

  // Only once it is drawn.
  get view() {
    return /** @type {Embedded} */ (this.drawn).view;
  }

  load() {
    return Promise.all([vegaLoaded, ...this.figure.lines.map((line) => loadPack(line.pack))]);
  }

  /** @this {CurveChart | Plot} */
  async draw() {
    this.stale = false;
    try {
      await this.load();
    } catch (error) {
      this.host.textContent = `Cannot draw this chart: ${/** @type {Error} */ (error).message}.`;
      return;
    }
    this.width = this.host.clientWidth;
    const size = { width: this.width || FALLBACK_SIZE.width, height: this.host.clientHeight || FALLBACK_SIZE.height };
    const canvas = element("div");
    canvas.setAttribute("aria-hidden", "true");
    const drawn = await this.embed(canvas, { ...await this.spec({ legend: false }), ...size });
    this.drawn?.finalize();
    this.drawn = drawn;
    this.host.replaceChildren(canvas);
    this.finish();
    dimOthers(this);
  }

  /**
   * @param {HTMLElement} canvas
   * @param {VegaSpec} spec
   */
  embed(canvas, spec) {
    return vegaEmbed(canvas, spec, EMBED_OPTIONS);
  }

  // The rectangle between the axes, within the host.
  area() {
    const { view } = this;
    const [x, y] = view.origin();
    return { x: x + view.padding().left, y: y + view.padding().top, width: view.width(), height: view.height() };
  }

  /**
   * The pointer's place in that rectangle.
   * @param {PointerEvent} event
   * @returns {Pixel}
   */
  pixelOf(event) {
    const box = this.host.getBoundingClientRect();
    const area = this.area();
    return { x: clamp(event.clientX - box.left - area.x, 0, area.width), y: event.clientY - box.top - area.y };
  }
}
