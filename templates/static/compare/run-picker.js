// @ts-check
// The Compare page's table of runs: filter, sort and tick. The filter narrows the table, and never the charts.

class RunPicker {
  /**
   * @param {HTMLElement} page
   * @param {(change: Partial<CompareView>) => void} change
   */
  constructor(page, change) {
    this.points = partOf(page, "[name=at]", HTMLSelectElement);
    this.onlyButton = partOf(page, "[name=only]", HTMLButtonElement);
    this.table = new SortableTable(partOf(page, ".picker table", HTMLTableElement), (order) => {
      change({ sort: String(order) });
    });
    const { rows, body } = this.table;
    /** @param {(row: HTMLTableRowElement) => boolean} isWanted */
    const tick = (isWanted) => change({ runs: rows.filter(isWanted).map(slugOfRow).join("~") });
    body.addEventListener("change", () => tick((row) => tickBox(row).checked));
    page.querySelector("[name=all]")?.addEventListener("click", () => tick(() => true));
    page.querySelector("[name=none]")?.addEventListener("click", () => tick(() => false));
    this.onlyButton.addEventListener("click", () => tick((row) => !row.hidden));
  }

  /**
   * @param {CompareView} view
   * @param {Set<string>} ticked
   */
  show({ filter, sort, at }, ticked) {
    this.showLevels(at);
    for (const row of this.table.rows) {
      const words = [...row.cells].map((cell) => cell.textContent);
      row.hidden = !matchesAll(words.join(" "), filter);
      tickBox(row).checked = ticked.has(row.dataset.run ?? "");
    }
    this.onlyButton.hidden = filter.trim() === "";
    this.table.sort(Number(sort));
  }

  tickedOutOfSight() {
    return this.table.rows.filter((row) => row.hidden && tickBox(row).checked).length;
  }

  /** @param {Map<string, number[]>} dashes As drawn, by run. */
  showDashes(dashes) {
    for (const row of this.table.rows) {
      const dash = dashes.get(row.dataset.run ?? "") ?? [];
      row.querySelector(".swatch path")?.setAttribute("stroke-dasharray", dash.join(" "));
    }
  }

  /** @param {string} point */
  showLevels(point) {
    const offered = [...this.points.options].map((option) => option.value);
    const position = Math.max(offered.indexOf(point), 0);
    this.points.selectedIndex = position;
    for (const row of this.table.rows) {
      const cell = partOf(row, "[data-levels]", HTMLElement);
      cell.dataset.value = cell.dataset.levels?.split(" ")[position];
      cell.textContent = cell.dataset.texts?.split(" ")[position] ?? "";
    }
  }
}

/** @param {HTMLTableRowElement} row */
function tickBox(row) {
  return partOf(row, "input", HTMLInputElement);
}

/** @param {HTMLTableRowElement} row */
function slugOfRow(row) {
  return slugOfRun(row.dataset.run ?? "");
}

/**
 * As the address names a run.
 * @param {string} id
 */
function slugOfRun(id) {
  return id.replace(/^run-/, "");
}
