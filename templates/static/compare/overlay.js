// @ts-check
// The lines of a Compare chart, as `charts/overlays.py` makes them for the overview. A test holds the two together.
// Only here does a line change its colour, since any two runs may be ticked.

// For when the palette is used up. They show on a light page and on a dark one.
const FURTHER_COLOURS = ["#8a5cd0", "#9c6b3f", "#8a9a1b", "#d1345b", "#17a5b0"];
// In degrees: no two of its multiples give one hue.
const GOLDEN_ANGLE = 137.508;

/**
 * @param {number} position
 * @param {string[]} palette
 */
function nthColour(position, palette) {
  const hue = ((position * GOLDEN_ANGLE) % 360).toFixed(2);
  return [...palette, ...FURTHER_COLOURS][position] ?? `hsl(${hue}, 60%, ${position % 2 ? 42 : 58}%)`;
}

/** @param {number} position */
function nthDash(position) {
  return DASHES[position] ?? [2 * position + 2, 3];
}

class Overlay {
  /**
   * @param {CatalogueRun[]} runs
   * @param {CatalogueGroup[]} groups Those that are drawn as a mean. All of their seeds are in `runs`.
   * @param {string[]} palette
   */
  constructor(runs, groups, palette) {
    this.groups = new Map(groups.map((group) => [group.id, group]));
    /** @type {Map<string, CatalogueRun[]>} By the id of a group, or of a run that is drawn alone. */
    this.members = new Map();
    for (const run of runs) {
      const id = run.group && this.groups.has(run.group) ? run.group : run.id;
      this.members.set(id, [...(this.members.get(id) ?? []), run]);
    }
    this.colours = this.distinctColours(palette);
    this.dashes = this.distinctDashes(runs);
  }

  /**
   * The first to have a colour keeps it. Seeds that are drawn as a group have their group's.
   * @param {string[]} palette
   */
  distinctColours(palette) {
    const owners = [...this.members].map(([id, [first]]) => this.groups.get(id) ?? first);
    const reserved = new Set(owners.map((owner) => owner.colour));
    const taken = new Set();
    /** @type {Map<string, string>} */
    const colours = new Map();
    let position = 0;
    for (const owner of owners) {
      let { colour } = owner;
      if (taken.has(colour)) {
        while (reserved.has(nthColour(position, palette))) position++;
        colour = nthColour(position++, palette);
      }
      taken.add(colour);
      for (const { id } of [owner, ...(this.members.get(owner.id) ?? [])]) colours.set(id, colour);
    }
    return colours;
  }

  /**
   * As it is drawn, or else its own.
   * @param {CatalogueGroup} owner A run or a group.
   */
  styleOf({ id, colour, dash }) {
    return { colour: this.colours.get(id) ?? colour, dash: this.dashes.get(id) ?? dash };
  }

  /**
   * Each keeps its dash, unless a line that matters more has that and its usual colour.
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
  line(owner, key, faint) {
    return { pack: owner.id, key, label: owner.label, ...this.styleOf(owner), faint };
  }
}
