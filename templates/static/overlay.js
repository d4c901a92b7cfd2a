// @ts-check
// The lines of a Compare chart, as `charts/overlays.py` makes them for the overview. A test holds the two together.

/**
 * @param {CatalogueRun[]} runs
 * @param {Map<string, CatalogueGroup>} groups Those that are drawn as groups, with all of their seeds in `runs`.
 * @param {Map<string, string>[]} spellings Each gives a run's own key by the metric's id.
 * @param {string} metric
 * @returns {Line[]}
 */
function overlayLines(runs, groups, spellings, metric) {
  /** @type {Map<string, CatalogueRun[]>} */
  const together = new Map();
  for (const run of runs) {
    const id = run.group && groups.has(run.group) ? run.group : run.id;
    together.set(id, [...(together.get(id) ?? []), run]);
  }
  return [...together].flatMap(([id, members]) => {
    const group = groups.get(id);
    const lines = [];
    for (const { id: pack, label, colour, dash, spelling } of members) {
      const key = spellings[spelling].get(metric);
      if (key !== undefined) lines.push({ pack, key, label, colour, dash, faint: Boolean(group) });
    }
    if (group && lines.length === members.length) {
      lines.push({ pack: id, key: metric, label: group.label, colour: group.colour, dash: group.dash, faint: false });
    }
    return lines;
  });
}
