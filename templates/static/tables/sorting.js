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

/** @param {HTMLElement} cell */
function sortedText(cell) {
  return cell.dataset.value ?? cell.textContent ?? "";
}

/** @param {string} text */
function numberIn(text) {
  return Number(text.replaceAll(",", ""));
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
  const [firstText, secondText] = [first, second].map(sortedText);
  const [x, y] = [firstText, secondText].map(numberIn);
  if (Number.isNaN(x) !== Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  if (Number.isNaN(x)) return sign * firstText.localeCompare(secondText, "en", { numeric: true });
  return sign * (x - y);
}

/** An order is a column counted from 1, negative for descending. Any other number is the report's own order. */
class SortableTable {
  /**
   * @param {HTMLTableElement} table Its headings of class `sortable` become buttons, where sorting moves rows.
   * @param {(order: number) => void} onChoice
   */
  constructor(table, onChoice) {
    this.body = table.tBodies[0];
    this.rows = [...this.body.rows];
    this.headings = [...table.rows[0].cells];
    /** @type {Map<number, HTMLButtonElement>} By column. */
    this.buttons = new Map();
    for (const [position, heading] of this.headings.entries()) {
      if (!heading.classList.contains("sortable")) continue;
      const button = element("button", "sort", heading.textContent ?? "");
      this.buttons.set(position, button);
      heading.addEventListener("click", () => {
        const isAscending = heading.getAttribute("aria-sort") === "ascending";
        if (button.isConnected) onChoice(isAscending ? -(position + 1) : position + 1);
      });
    }
  }

  /**
   * @param {number} order
   * @param {Set<HTMLTableRowElement>} [first] These rows stay above the others.
   */
  sort(order, first = new Set()) {
    const column = Math.abs(order) - 1;
    const parts = [true, false].map((isFirst) => this.rows.filter((row) => first.has(row) === isFirst));
    for (const [position, button] of this.buttons) {
      const heading = this.headings[position];
      heading.removeAttribute("aria-sort");
      const isOffered = parts.some((rows) => canBeSorted(rows, position));
      if (!isOffered) heading.replaceChildren(button.textContent ?? "");
      else if (!button.isConnected) heading.replaceChildren(button);
    }
    if (this.buttons.get(column)?.isConnected) {
      this.headings[column].setAttribute("aria-sort", order > 0 ? "ascending" : "descending");
      for (const rows of parts) rows.sort((a, b) => compareCells(a.cells[column], b.cells[column], Math.sign(order)));
    }
    const rows = parts.flat();
    if (rows.every((row, position) => row === this.body.rows[position])) return;
    // Moving a row takes the focus from it.
    const focused = document.activeElement;
    this.body.append(...rows);
    if (focused instanceof HTMLElement && this.body.contains(focused)) focused.focus({ preventScroll: true });
  }
}

/**
 * Whether two of the rows change places between the ascending and the descending order.
 * @param {HTMLTableRowElement[]} rows
 * @param {number} column
 */
function canBeSorted(rows, column) {
  /** @type {Map<string, HTMLElement>} */
  const firstOfKind = new Map();
  return rows.some(({ cells: { [column]: cell } }) => {
    const isNumber = !Number.isNaN(numberIn(sortedText(cell)));
    const kind = `${cell.dataset.scale} ${isNumber}`;
    if (!firstOfKind.has(kind)) firstOfKind.set(kind, cell);
    return compareCells(firstOfKind.get(kind) ?? cell, cell, 1) !== 0;
  });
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
