// @ts-check
// The overview's table of runs: sort it, and filter it by name and by outcome.

class RunsTable {
  /** @param {HTMLElement} section */
  constructor(section) {
    this.search = partOf(section, "[name=filter]", HTMLInputElement);
    this.status = partOf(section, "[role=status]", HTMLElement);
    this.outcomes = [...section.querySelectorAll("input")].filter((input) => input.type === "radio");
    this.table = new SortableTable(partOf(section, "table", HTMLTableElement), (order) => {
      this.change({ sort: String(order) });
    });
    this.search.addEventListener("input", () => this.change({ filter: this.search.value || null }));
    for (const outcome of this.outcomes) {
      outcome.addEventListener("change", () => this.change({ only: outcome.value || null }));
    }
  }

  /** @param {Record<string, string | null>} keys */
  change(keys) {
    setAddress(keys);
    this.show();
  }

  show() {
    const query = addressValue("filter") ?? "";
    const outcome = this.outcomes.find((input) => input.value === addressValue("only")) ?? this.outcomes[0];
    if (this.search.value !== query) this.search.value = query;
    outcome.checked = true;
    const { rows } = this.table;
    for (const row of rows) {
      const hasOutcome = !outcome.value || (row.dataset.outcomes ?? "").split(" ").includes(outcome.value);
      row.hidden = !hasOutcome || !matchesAll(row.dataset.words ?? "", query);
    }
    this.table.sort(Number(addressValue("sort")));
    const shown = rows.filter((row) => !row.hidden).length;
    this.status.textContent = shown < rows.length ? `The filter shows ${shown} of ${rows.length} runs.` : "";
  }
}

/** @type {RunsTable | undefined} */
let runsTable;

onAddress((page) => {
  const section = page.querySelector(".all-runs:has(.toolbar)");
  if (!(section instanceof HTMLElement)) return;
  runsTable ??= new RunsTable(section);
  runsTable.show();
});
