// @ts-check
// The lines of a Compare chart, as `charts/overlays.py` makes them for the overview. A test holds the two together.

/** @param {number} position */
function nthDash(position) {
  return DASHES[position] ?? [2 * position + 2, 3];
}

class Overlay {
  /**
   * @param {CatalogueRun[]} runs
   * @param {CatalogueGroup[]} groups Those that are drawn as a mean. All of their seeds are in `runs`.
   */
  constructor(runs, groups) {
    this.groups = new Map(groups.map((group) => [group.id, group]));
    /** @type {Map<string, CatalogueRun[]>} By the id of a group, or of a run that is drawn alone. */
    this.members = new Map();
    for (const run of runs) {
      const id = run.group && this.groups.has(run.group) ? run.group : run.id;
      this.members.set(id, [...(this.members.get(id) ?? []), run]);
    }
    this.dashes = this.distinctDashes(runs);
  }

  /**
   * Each keeps its colour, and its dash unless a line that matters more has both.
   * @param {CatalogueRun[]} runs
   */
  distinctDashes(runs) {
    const seeds = runs.filter((run) => run.group);
    const behindMean = seeds.filter((run) => run.averaged && this.groups.has(run.group ?? ""));
    const claimants = [
      ...this.groups.values(),
      ...runs.filter((run) => !run.group),
      ...seeds.filter((run) => !behindMean.includes(run)),
      ...behindMean,
    ];
    const taken = new Set();
    /** @type {Map<string, number[]>} */
    const dashes = new Map();
    for (const { id, colour, dash: own } of claimants) {
      let dash = own;
      for (let position = 0; taken.has(`${colour} ${dash}`); position++) dash = nthDash(position);
      taken.add(`${colour} ${dash}`);
      dashes.set(id, dash);
    }
    return dashes;
  }

  /**
   * @param {string} metric
   * @param {Map<string, string>[]} spellings Each gives a run's own key by the metric's id.
   * @returns {Line[]}
   */
  lines(metric, spellings) {
    /** @type {Line[]} */
    const lines = [];
    for (const [id, members] of this.members) {
      const group = this.groups.get(id);
      const averaged = members.filter((run) => run.averaged);
      const hasMean = group !== undefined && averaged.every((run) => spellings[run.spelling].has(metric));
      for (const run of members) {
        const key = spellings[run.spelling].get(metric);
        if (key !== undefined) lines.push(this.line(run, key, hasMean && run.averaged));
      }
      if (hasMean) lines.push(this.line(group, metric, false));
    }
    return lines;
  }

  /**
   * @param {CatalogueGroup} owner A run or a group.
   * @param {string} key
   * @param {boolean} faint
   * @returns {Line}
   */
  line({ id, label, colour }, key, faint) {
    return { pack: id, key, label, colour, dash: this.dashes.get(id), faint };
  }
}
