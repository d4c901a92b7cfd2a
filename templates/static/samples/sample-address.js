// @ts-check
// A view of a run's samples, to and from the URL's fragment. `pages/sample_links.py` writes such addresses too.

const ALL_STEPS = "all";
/** @type {SampleView} */
const WHOLE_SELECTION = { set: "", step: ALL_STEPS, search: "", within: "", filter: "", prompt: "", beside: "" };
const SAMPLE_KEYS = /** @type {(keyof SampleView)[]} */ (Object.keys(WHOLE_SELECTION));

/** @returns {SampleView | null} Null if the address asks nothing of the samples. */
function addressedSamples() {
  if (!SAMPLE_KEYS.some(addressValue)) return null;
  const view = { ...WHOLE_SELECTION };
  for (const key of SAMPLE_KEYS) view[key] = addressValue(key) || view[key];
  return view;
}

/**
 * @param {string} viewerId
 * @param {SampleView} view
 */
function samplesAddress(viewerId, view) {
  const given = Object.entries(view).filter(([, value]) => value);
  return addressText({ place: viewerId, keys: new URLSearchParams(given) });
}

/**
 * An address may be mistyped, or older than the report. The controls can only show what is there.
 * @param {SampleView} asked
 * @param {SampleSet} set
 * @param {SampledRun[]} others The runs that have the prompt too.
 * @returns {{view: SampleView, remarks: string[]}} The nearest view, and how it differs.
 */
function possibleView(asked, set, others) {
  const view = { ...asked };
  const remarks = [];
  if (view.prompt && !Object.hasOwn(set.prompts, view.prompt)) {
    remarks.push("That prompt is not in this report.");
    view.prompt = "";
  }
  if (view.beside && !(view.prompt && others.some((run) => run.id === view.beside))) {
    remarks.push("The other run does not have that prompt in this report.");
    view.beside = "";
  }
  if (view.filter && !set.filters[view.filter]?.offered) {
    remarks.push(set.filters[view.filter]?.note ?? "There is no such filter.");
    view.filter = "";
  }
  if (view.within !== "prompts" || !Object.keys(set.prompts).length) view.within = "";
  const step = Number(view.step);
  if (Number.isFinite(step)) {
    const steps = set.groups.map((group) => group.step);
    const nearest = steps.reduce((best, other) => (Math.abs(other - step) < Math.abs(best - step) ? other : best));
    if (nearest !== step) remarks.push(`Step ${withCommas(step)} is not in this report; this is the nearest.`);
    view.step = String(nearest);
  } else {
    view.step = ALL_STEPS;
  }
  return { view, remarks };
}
