// @ts-check
// The settings that differ between the ticked runs, side by side. Seeds share their settings, and so a column.

/** @typedef {{position: number, name: string, known: boolean, run: CatalogueRun}} DifferenceColumn */

class DifferenceTable {
  /**
   * @param {HTMLElement} page
   * @param {CatalogueDifferences} differences
   */
  constructor(page, differences) {
    this.section = partOf(page, ".differences", HTMLElement);
    this.differences = differences;
  }

  /**
   * @param {CatalogueRun[]} runs The ticked ones.
   * @param {Overlay} overlay
   */
  show(runs, overlay) {
    this.section.hidden = runs.length < 2;
    const columns = this.columns(runs);
    const settings = this.differences.settings
      .map(({ label, values }) => ({ label, values: columns.map(({ position }) => values[position]) }))
      .filter(({ values }) => new Set(values.filter((value) => value !== null)).size > 1);
    partOf(this.section, "summary", HTMLElement).textContent = differenceHeading(settings.length, columns.length);

    const headings = columns.map(({ name, run }) => tableHeading("col", swatch(overlay.styleOf(run)), ...breakable(name)));
    const rows = settings.map(({ label, values }) => {
      const cells = values.map((value) => element("td", "", value ?? "–"));
      return element("tr", "", tableHeading("row", label), ...cells);
    });
    const head = element("thead", "", element("tr", "", tableHeading("col", "Setting"), ...headings));
    partOf(this.section, "table", HTMLElement).replaceChildren(head, element("tbody", "", ...rows));
    partOf(this.section, ".scroll", HTMLElement).hidden = rows.length === 0;

    const remarks = [];
    if (columns.length > 1) remarks.push("A setting is compared among the runs that saved it.");
    const unknown = columns.filter((column) => !column.known).map((column) => column.name);
    if (unknown.length === columns.length) remarks.push("Few or no settings were found for these runs.");
    else if (unknown.length) remarks.push(`Few or no settings were found for ${unknown.join(", ")}.`);
    partOf(this.section, ".aside span", HTMLElement).textContent = remarks.join(" ");
  }

  /**
   * @param {CatalogueRun[]} runs
   * @returns {DifferenceColumn[]}
   */
  columns(runs) {
    return this.differences.groups.flatMap((group, position) => {
      const ticked = runs.filter((run) => group.runs.includes(run.id));
      if (ticked.length === 0) return [];
      const name = ticked.length === 1 ? ticked[0].label : `${group.name} (${ticked.length} seeds)`;
      return [{ position, name, known: group.known, run: ticked[0] }];
    });
  }
}

/**
 * @param {number} settings
 * @param {number} groups
 */
function differenceHeading(settings, groups) {
  if (groups === 1) return "The ticked runs are seeds of one group";
  if (settings === 0) return "No setting that is shown sets the ticked runs apart";
  return `The ticked runs differ in ${settings} ${settings === 1 ? "setting" : "settings"}`;
}

/**
 * A long name wraps after a folder or a word, and not inside 1e-5.
 * @param {string} name
 */
function breakable(name) {
  return name.split(/(?<=[/_ ])|(?<=-)(?!\d)/).flatMap((part) => [element("span", "unbroken", part), element("wbr", "")]);
}

/**
 * @param {"col" | "row"} scope
 * @param {(Node | string)[]} children
 */
function tableHeading(scope, ...children) {
  const heading = element("th", "", ...children);
  heading.scope = scope;
  return heading;
}
