// The Compare page: overlays of the ticked runs. The whole view lives in the URL's fragment.

// More lines than this are hard to read, so the rest wait to be ticked.
const TICKED_AT_FIRST = 40;

class Explorer {
  constructor(board) {
    const { page } = board;
    const { runs, groups, spellings, metrics } = JSON.parse(page.querySelector(".catalogue").textContent);
    Object.assign(this, { board, page, runs, metrics, figures: new Map() });
    this.groups = new Map(groups.map((group) => [group.id, group]));
    this.spellings = spellings.map((pairs) => new Map(pairs));
    const ticked = runs.slice(0, TICKED_AT_FIRST).map((run) => run.id);
    this.defaults = { runs: ticked, filter: "", sort: "0", at: page.querySelector("[name=at]").options[0].value, metric: "", by: groups.length ? "groups" : "runs" };
    const change = (part) => {
      Object.assign(this.view, part);
      this.show();
      this.remember();
    };
    this.picker = new RunPicker(page, change);
    for (const input of page.querySelectorAll(".toolbar :is(input, select)")) {
      input.addEventListener("input", () => change({ [input.name]: input.value }));
    }
    board.onChange = () => this.remember();
  }

  restore() {
    const query = new URLSearchParams(location.hash.split("?")[1]);
    const offered = (name) => [...this.board.controls.querySelector(`[name=${name}]`).options].some((o) => o.value === query.get(name));
    const choice = (name) => (offered(name) ? query.get(name) : DEFAULT_VIEW[name]);
    const zoom = query.get("zoom")?.split("~").map(Number);
    this.view = Object.fromEntries(Object.entries(this.defaults).map(([name, value]) => [name, query.get(name) ?? value]));
    if (query.has("runs")) this.view.runs = query.get("runs").split("~").map((slug) => `run-${slug}`);
    for (const input of this.page.querySelectorAll(".toolbar input")) {
      if (input.type === "radio") input.checked = input.value === this.view.by;
      else input.value = this.view[input.name];
    }
    this.show();
    this.board.set({
      smoothing: Number(choice("smoothing")), scale: choice("scale"), axis: choice("axis"), zoom: zoom?.[0] < zoom?.[1] ? zoom : null,
    });
  }

  remember() {
    const text = (value) => (Array.isArray(value) ? value.map((item) => String(item).replace(/^run-/, "")).join("~") : String(value));
    const defaults = { ...this.defaults, ...DEFAULT_VIEW };
    const changed = Object.entries({ ...this.view, ...this.board.state }).filter(([name, value]) => text(value) !== text(defaults[name]));
    const query = changed.map(([name, value]) => `${name}=${encodeURIComponent(text(value))}`).join("&");
    history.replaceState(null, "", `#compare${query && "?"}${query}`);
  }

  lines(runs, metric) {
    const grouped = this.view.by === "groups";
    const groups = new Set(grouped ? runs.map((run) => run.group).filter(Boolean) : []);
    const shown = grouped ? this.runs.filter((run) => groups.has(run.group) || runs.includes(run)) : runs;
    const drawnAsGroups = new Map([...this.groups].filter(([id]) => groups.has(id)));
    return overlayLines(shown, drawnAsGroups, this.spellings, metric.id);
  }

  show() {
    const ids = this.picker.show(this.view);
    const runs = this.runs.filter((run) => ids.has(run.id));
    const selection = `${this.view.by} ${[...ids]}`;
    let shown = 0;
    for (const metric of this.metrics) {
      const chart = this.figures.get(metric.id) ?? this.addFigure(metric);
      if (selection !== this.selection) Object.assign(chart, { stale: true }).figure.lines = this.lines(runs, metric);
      const words = [metric.title, metric.id, ...this.spellings.map((keys) => keys.get(metric.id) ?? "")].join(" ");
      chart.element.hidden = !chart.figure.lines.length || !matchesAll(words, this.view.metric);
      chart.near &&= !chart.element.hidden;
      shown += !chart.element.hidden;
    }
    this.selection = selection;
    this.page.querySelector("[name=count]").value = `${runs.length} of ${this.runs.length} runs drawn`;
    this.page.querySelector("[name=metrics]").value = `${shown} of ${this.metrics.length} metrics`;
    this.page.querySelector("[data-when=mixed]").hidden = new Set(runs.map((run) => run.task)).size < 2;
    this.page.querySelector("[data-when=groups]").hidden = this.view.by !== "groups";
    // Printing cannot wait for data. One chart's packs are those of all.
    setTimeout(() => [...this.figures.values()].find((chart) => !chart.element.hidden)?.load().catch(() => {}));
    this.board.drawNearest();
  }

  addFigure(metric) {
    const figure = this.page.querySelector("template.figure").content.firstElementChild.cloneNode(true);
    figure.querySelector("b").textContent = metric.title;
    this.page.querySelector(".grid").append(figure);
    this.figures.set(metric.id, this.board.add(figure, { yTitle: metric.yTitle, lines: [] }));
    return this.figures.get(metric.id);
  }
}
