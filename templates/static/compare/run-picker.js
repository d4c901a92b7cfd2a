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
    // Rows stay where they are while the reader is ticking them, and come together when the reader leaves the table.
    this.isTicking = false;
    this.order = 0;
    body.addEventListener("change", () => {
      this.isTicking = true;
      tick((row) => tickBox(row).checked);
      this.isTicking = false;
    });
    body.addEventListener("mouseleave", () => this.arrange());
    body.addEventListener("focusout", ({ relatedTarget }) => {
      if (relatedTarget instanceof Node && !body.contains(relatedTarget)) this.arrange();
    });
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
      const words = [...[...row.cells].map((cell) => cell.textContent), row.dataset.words];
      row.hidden = !matchesAll(words.join(" "), filter);
      tickBox(row).checked = ticked.has(row.dataset.run ?? "");
    }
    this.onlyButton.hidden = filter.trim() === "";
    this.order = Number(sort);
    if (!this.isTicking) this.arrange();
  }

  arrange() {
    const ticked = new Set(this.table.rows.filter((row) => tickBox(row).checked));
    for (const row of this.table.rows) row.classList.toggle("ticked", ticked.has(row));
    this.table.sort(this.order, ticked);
  }

  tickedOutOfSight() {
    return this.table.rows.filter((row) => row.hidden && tickBox(row).checked).length;
  }

  /** @param {Map<string, {colour: string, dash: number[]}>} styles As drawn, by run. */
  showStyles(styles) {
    for (const row of this.table.rows) {
      const style = styles.get(row.dataset.run ?? "");
      if (style) row.querySelector(".swatch")?.replaceWith(swatch(style));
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
      cell.textContent = cell.dataset.texts?.split("|")[position] ?? "";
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
