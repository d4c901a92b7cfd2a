// The Compare page's table of runs: filter, sort and tick.

function matchesAll(text, query) {
  return query.toLowerCase().split(/\s+/).every((word) => text.toLowerCase().includes(word));
}

class RunPicker {
  constructor(page, change) {
    this.body = page.querySelector(".picker tbody");
    this.rows = [...this.body.rows];
    this.points = page.querySelector("[name=at]");
    this.headings = [...page.querySelectorAll(".picker thead th")];
    const ticked = () => this.rows.filter((row) => row.querySelector("input").checked).map((row) => row.dataset.run);
    const tickShown = (checked) => () => {
      for (const row of this.rows) if (!row.hidden) row.querySelector("input").checked = checked;
      change({ runs: ticked() });
    };
    this.body.addEventListener("change", () => change({ runs: ticked() }));
    page.querySelector("[name=all]").addEventListener("click", tickShown(true));
    page.querySelector("[name=none]").addEventListener("click", tickShown(false));
    this.headings.forEach((heading, column) => heading.addEventListener("click", () => {
      change({ sort: String(heading.ariaSort === "ascending" ? -column - 1 : column + 1) });
    }));
  }

  // `sort` is a column from 1, negative for descending. Returns the ids that are both shown and ticked.
  show({ runs, filter, sort, at }) {
    if (at !== this.at) this.showLevels(at);
    const ticked = new Set(runs);
    for (const row of this.rows) {
      row.hidden = !matchesAll([...row.cells].map((cell) => cell.textContent).join(" "), filter);
      row.querySelector("input").checked = ticked.has(row.dataset.run);
    }
    if (sort !== this.sort || at !== this.at) this.sortBy(Math.abs(sort) - 1, Math.sign(sort));
    Object.assign(this, { sort, at });
    return new Set(this.rows.filter((row) => !row.hidden && ticked.has(row.dataset.run)).map((row) => row.dataset.run));
  }

  showLevels(point) {
    const index = Math.max([...this.points.options].findIndex((option) => option.value === point), 0);
    this.points.selectedIndex = index;
    for (const cell of this.body.querySelectorAll("[data-levels]")) {
      cell.dataset.level = cell.dataset.levels.split(" ")[index];
      cell.textContent = cell.dataset.texts.split(" ")[index];
    }
  }

  sortBy(column, sign) {
    this.headings.forEach((heading, at) => (heading.ariaSort = at === column ? (sign > 0 ? "ascending" : "descending") : null));
    const order = (a, b) => {
      const cells = [a.cells[column], b.cells[column]];
      const [x, y] = cells.map((cell) => Number(cell.dataset.level ?? cell.textContent.replaceAll(",", "")));
      const tasks = "level" in cells[0].dataset ? a.dataset.task - b.dataset.task : 0;
      const words = () => cells[0].textContent.localeCompare(cells[1].textContent, "en", { numeric: true });
      return tasks || isNaN(x) - isNaN(y) || sign * (isNaN(x) ? words() : x - y);
    };
    this.body.append(...(this.headings[column] ? [...this.rows].sort(order) : this.rows));
  }
}
