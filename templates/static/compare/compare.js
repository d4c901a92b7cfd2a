// @ts-check
// The Compare page: overlays of the ticked runs. The whole view lives in the address.

/** @typedef {Record<"runs" | "filter" | "sort" | "at" | "metric" | "by", string>} CompareView */
/** @typedef {{id: string, title: string, yTitle: string}} CatalogueMetric */

/**
 * From `pages/compare.py`.
 * @typedef {object} Catalogue
 * @property {CatalogueRun[]} runs
 * @property {CatalogueGroup[]} groups Those that have a mean.
 * @property {[metric: string, key: string][][]} spellings
 * @property {CatalogueMetric[]} metrics
 * @property {CatalogueDifferences} differences
 * @property {string[]} palette
 */

class Explorer {
  /** @param {Board} board */
  constructor(board) {
    this.board = board;
    /** @type {HTMLElement} */
    this.page = board.page;
    /** @type {Catalogue} */
    this.catalogue = JSON.parse(this.page.querySelector(".catalogue")?.textContent ?? "");
    this.spellings = this.catalogue.spellings.map((pairs) => new Map(pairs));
    /** @type {Map<string, any>} By the metric's id. */
    this.charts = new Map();
    // What the charts' lines were last made for.
    this.selection = "";
    this.picker = new RunPicker(this.page, (change) => this.change(change));
    this.differences = new DifferenceTable(this.page, this.catalogue.differences);
    const tickedAtFirst = this.catalogue.runs.filter((run) => run.ticked);
    /** @type {CompareView} */
    this.defaults = {
      runs: tickedAtFirst.map((run) => slugOfRun(run.id)).join("~"),
      filter: "",
      sort: "0",
      at: this.picker.points.options[0].value,
      metric: "",
      by: this.catalogue.groups.length ? "groups" : "runs",
    };
    this.view = { ...this.defaults };
    this.inputs = [...this.page.querySelectorAll("input")].filter((input) => input.closest(".toolbar"));
    for (const control of [...this.inputs, this.picker.points]) {
      control.addEventListener("input", () => this.change({ [control.name]: control.value }));
    }
  }

  get keys() {
    return /** @type {(keyof CompareView)[]} */ (Object.keys(this.defaults));
  }

  restore() {
    for (const key of this.keys) this.view[key] = addressValue(key) ?? this.defaults[key];
    if (this.view.by !== "runs") this.view.by = this.defaults.by;
    for (const input of this.inputs) {
      const value = this.view[/** @type {keyof CompareView} */ (input.name)];
      if (input.type === "radio") input.checked = input.value === value;
      else input.value = value;
    }
    this.show();
  }

  /** @param {Partial<CompareView>} change */
  change(change) {
    Object.assign(this.view, change);
    /** @type {Record<string, string | null>} */
    const keys = {};
    for (const key of this.keys) keys[key] = this.view[key] === this.defaults[key] ? null : this.view[key];
    setAddress(keys);
    this.show();
  }

  show() {
    const slugs = new Set(this.view.runs.split("~"));
    const runs = this.catalogue.runs.filter((run) => slugs.has(slugOfRun(run.id)));
    const groups = this.view.by === "groups" ? this.wholeGroups(runs) : [];
    this.picker.show(this.view, new Set(runs.map((run) => run.id)));
    const selection = `${this.view.by} ${this.view.runs}`;
    if (selection !== this.selection) {
      const overlay = new Overlay(runs, groups, this.catalogue.palette);
      this.setLines(overlay);
      this.picker.showStyles(new Map(this.catalogue.runs.map((run) => [run.id, overlay.styleOf(run)])));
      this.differences.show(runs, overlay);
    }
    this.selection = selection;
    this.showCharts();
    this.showRemarks(runs, groups);
    this.board.drawNearest();
  }

  /**
   * A mean is of all its seeds, so it is drawn only if all are ticked.
   * @param {CatalogueRun[]} ticked
   */
  wholeGroups(ticked) {
    const unticked = this.catalogue.runs.filter((run) => !ticked.includes(run));
    return this.catalogue.groups.filter((group) => unticked.every((run) => run.group !== group.id));
  }

  /** @param {Overlay} overlay */
  setLines(overlay) {
    for (const metric of this.catalogue.metrics) {
      const chart = this.charts.get(metric.id) ?? this.addChart(metric);
      chart.figure.lines = overlay.lines(metric.id, this.spellings);
      chart.stale = true;
    }
  }

  showCharts() {
    const { metrics } = this.catalogue;
    const shown = [];
    for (const metric of metrics) {
      const chart = this.charts.get(metric.id);
      const names = [metric.title, metric.id, ...this.spellings.map((keys) => keys.get(metric.id) ?? "")];
      chart.element.hidden = chart.figure.lines.length === 0 || !matchesAll(names.join(" "), this.view.metric);
      if (chart.element.hidden) chart.near = false;
      else shown.push(chart);
    }
    partOf(this.page, "[name=metrics]", HTMLOutputElement).value = `${shown.length} of ${metrics.length} metrics`;
    // Printing cannot wait for data. One chart's packs are those of all, and a failure is told when it is drawn.
    const [first] = shown;
    if (first) setTimeout(() => first.load().catch(() => {}));
  }

  /**
   * @param {CatalogueRun[]} runs
   * @param {CatalogueGroup[]} groups
   */
  showRemarks(runs, groups) {
    let count = `${runs.length} of ${this.catalogue.runs.length} runs drawn`;
    const outOfSight = this.picker.tickedOutOfSight();
    if (outOfSight > 0) count += `, ${outOfSight} of them outside the filter`;
    partOf(this.page, "[name=count]", HTMLOutputElement).value = count;
    const applies = {
      mixed: new Set(runs.map((run) => run.task)).size > 1,
      groups: groups.length > 0,
      preselected: this.view.runs === this.defaults.runs && runs.length < this.catalogue.runs.length,
    };
    for (const [name, holds] of Object.entries(applies)) {
      partOf(this.page, `[data-when=${name}]`, HTMLElement).hidden = !holds;
    }
  }

  /** @param {CatalogueMetric} metric */
  addChart(metric) {
    const template = partOf(this.page, "template.figure", HTMLTemplateElement);
    const figure = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
    partOf(figure, "b", HTMLElement).textContent = metric.title;
    partOf(this.page, ".grid", HTMLElement).append(figure);
    const chart = this.board.add(figure, { yTitle: metric.yTitle, lines: [] });
    this.charts.set(metric.id, chart);
    return chart;
  }
}
