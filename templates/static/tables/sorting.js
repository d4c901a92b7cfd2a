// @ts-check
// Sort a table by its headings, and match text against a search.

/**
 * @param {string} text
 * @param {string} query Words, all of which must be in the text.
 */
function matchesAll(text, query) {
  const lowered = text.toLowerCase();
  const words = query.toLowerCase().split(/\s+/);
  return words.every((word) => lowered.includes(word));
}

/**
 * A cell sorts by its `data-value`, or else by its text. What is no number comes after the numbers either way.
 * Cells sort only among those with the same `data-scale`, since the others measure something else.
 * @param {HTMLElement} first
 * @param {HTMLElement} second
 * @param {number} sign
 */
function compareCells(first, second, sign) {
  const [firstScale, secondScale] = [first, second].map((cell) => Number(cell.dataset.scale ?? 0));
  if (firstScale !== secondScale) return firstScale - secondScale;
  const [firstText, secondText] = [first, second].map((cell) => cell.dataset.value ?? cell.textContent ?? "");
  const [x, y] = [firstText, secondText].map((text) => Number(text.replaceAll(",", "")));
  if (Number.isNaN(x) !== Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  if (Number.isNaN(x)) return sign * firstText.localeCompare(secondText, "en", { numeric: true });
  return sign * (x - y);
}

/** An order is a column counted from 1, negative for descending. Any other number is the report's own order. */
class SortableTable {
  /**
   * @param {HTMLTableElement} table Its headings of class `sortable` become buttons.
   * @param {(order: number) => void} onChoice
   */
  constructor(table, onChoice) {
    this.body = table.tBodies[0];
    this.rows = [...this.body.rows];
    this.headings = [...table.rows[0].cells];
    for (const [position, heading] of this.headings.entries()) {
      if (!heading.classList.contains("sortable")) continue;
      const button = element("button", "sort", ...heading.childNodes);
      heading.append(button);
      heading.addEventListener("click", () => {
        const isAscending = heading.getAttribute("aria-sort") === "ascending";
        onChoice(isAscending ? -(position + 1) : position + 1);
      });
    }
  }

  /** @param {number} order */
  sort(order) {
    const column = Math.abs(order) - 1;
    const rows = [...this.rows];
    for (const heading of this.headings) heading.removeAttribute("aria-sort");
    if (this.headings[column]?.classList.contains("sortable")) {
      this.headings[column].setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
      rows.sort((a, b) => compareCells(a.cells[column], b.cells[column], Math.sign(order)));
    }
    // Moving a row would take the focus from it.
    if (rows.some((row, position) => row !== this.body.rows[position])) this.body.append(...rows);
  }
}

/**
 * An element that the template is known to have.
 * @template {Element} T
 * @param {Element} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
function partOf(parent, selector, kind) {
  const found = parent.querySelector(selector);
  if (!(found instanceof kind)) throw new Error(`The page has no ${selector}`);
  return found;
}
