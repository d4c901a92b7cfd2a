// @ts-check
// An axis cuts the end of a long label, which is often where it differs from the next.

// The mean width of a letter on an axis, in pixels.
const LETTER_WIDTH = 6.3;
const FEWEST_TELLING = 8;

/**
 * Labels of about `room` letters at most, no two of them alike.
 * @param {string[]} labels Distinct.
 * @param {number} room
 */
function cutApart(labels, room) {
  /** @param {string} label */
  const cut = (label) => (label.length > room ? `${label.slice(0, room - 1)}…` : label);
  const shown = labels.map((label) => {
    // A difference in the last few letters before the cut would be too little to read.
    const alike = labels.filter((other) => other.startsWith(label.slice(0, room - FEWEST_TELLING)));
    if (label.length <= room || alike.length === 1) return cut(label);
    const brief = withoutSharedWords(label, alike);
    // Its start says what it is, as far as there is room.
    const spare = room - brief.length;
    if (spare >= 0) return brief.startsWith("…") ? label.slice(0, spare) + brief : brief;
    return `${brief.slice(0, room / 2)}…${brief.slice(1 - room / 2)}`;
  });
  return shown.map((label, at) => (shown.indexOf(label) === shown.lastIndexOf(label) ? label : `${label} (${at + 1})`));
}

/**
 * @param {string} label
 * @param {string[]} alike
 */
function withoutSharedWords(label, alike) {
  /** @param {string} text */
  const wordsOf = (text) => text.split(/(?=[/_ ]|-(?!\d))/);
  const others = alike.map(wordsOf);
  const words = wordsOf(label).map((word) => (others.every((other) => other.includes(word)) ? "…" : word));
  return words.join("").replace(/…[/_ -]?/g, "…").replace(/…+/g, "…");
}

/**
 * Has each axis of names show them as `cutApart` gives them. Tooltips and saved data keep them whole.
 * @param {any} spec Vega's.
 * @param {PlotData} plot
 */
function keepLabelsApart(spec, { kind, data }) {
  const named = { forest: "y", "dots-named": "x" }[kind];
  const axis = spec.axes?.find((/** @type {any} */ { scale, labelLimit }) => scale === named && labelLimit);
  if (!axis) return;
  const labels = [...new Set(data.points.map((point) => String(named === "y" ? point.label : point.x)))];
  const range = cutApart(labels, Math.floor(axis.labelLimit / LETTER_WIDTH));
  spec.scales.push({ name: "cut", type: "ordinal", domain: labels, range });
  axis.labelLimit = 0;
  axis.encode = { ...axis.encode, labels: { update: { text: { scale: "cut", field: "value" } } } };
}
