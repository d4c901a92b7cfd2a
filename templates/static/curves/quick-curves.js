// @ts-check
// Draw a spec of curves with less work and the same result. Vega interprets every expression for every row.
// It saves a quarter of the time that a control takes to answer: see docs/speed.md.

/**
 * @param {HTMLElement} host
 * @param {VegaSpec} spec
 */
async function embedCurves(host, spec) {
  dropRowChecks(spec);
  dropEmptyLayers(spec);
  holdBackLines(spec);
  const drawn = await vegaEmbed(host, spec, EMBED_OPTIONS);
  await drawn.view.signal("fitted", true).runAsync();
  return drawn;
}

/**
 * The rows of lines and bands hold only finite numbers.
 * @param {VegaSpec} spec
 */
function dropRowChecks(spec) {
  for (const source of spec.data) {
    source.transform = source.transform?.filter(({ expr }) => !expr?.startsWith("toNumber("));
  }
  for (const path of spec.marks.flatMap((group) => group.marks ?? [])) delete path.encode.update.defined;
}

/**
 * Most charts have rows for two layers of nine.
 * @param {VegaSpec} spec
 */
function dropEmptyLayers(spec) {
  const empty = new Set();
  for (const { name, source, values } of spec.data) {
    if (values?.length === 0 || empty.has(source)) empty.add(name);
  }
  spec.marks = spec.marks.filter(({ from }) => !empty.has(from.facet?.data ?? from.data));
}

/**
 * To fit a chart to its place, Vega draws it twice. Lines are clipped and change no size, so they can wait.
 * @param {VegaSpec} spec
 */
function holdBackLines(spec) {
  spec.signals.push({ name: "fitted", value: false });
  for (const { from: { facet } } of spec.marks) {
    if (!facet) continue;
    const name = `${facet.data}_once_fitted`;
    spec.data.push({ name, source: facet.data, transform: [{ type: "filter", expr: "fitted" }] });
    facet.data = name;
  }
}
