// @ts-check
// The search box of a run's page. What does not match is hidden, so that the matches stand right under the box.

const SEARCHED_ITEMS = "figure.chart, .pairs > div, tbody tr";
// Within an item: a chart's title and logged keys, or the name of a row.
const SEARCHED_NAMES = "header b, .keys, dt, th";
const UNFOLDED_FOR_SEARCH = "unfolded-for-search";

class RunSearch {
  /** @param {HTMLElement} page */
  constructor(page) {
    this.page = page;
    this.input = partOf(page, "[name=find]", HTMLInputElement);
    this.status = partOf(page, ".narrowed", HTMLElement);
    this.input.addEventListener("input", () => {
      setAddress({ find: this.input.value || null });
      this.show();
    });
  }

  show() {
    const query = addressValue("find") ?? "";
    if (this.input.value !== query) this.input.value = query;
    const searching = query.trim() !== "";
    for (const part of this.page.querySelectorAll(".unsearched")) part.toggleAttribute("hidden", searching);
    // A section may hold folds, which are narrowed too.
    const sections = [...this.page.querySelectorAll(".searched")];
    const matches = [...new Set(sections.flatMap((section) => narrowSection(section, query)))];
    for (const section of sections) {
      if (section instanceof HTMLDetailsElement) unfoldForSearch(section, searching);
    }
    for (const entry of this.page.querySelectorAll(".contents li")) {
      const heading = document.getElementById(entry.getAttribute("data-heading") ?? "");
      entry.toggleAttribute("hidden", Boolean(heading?.closest("[hidden]")));
    }
    this.status.textContent = searching ? describeMatches(matches, query.trim()) : "";
  }
}

/**
 * @param {Element} section
 * @param {string} query
 * @returns {Element[]} The items that match.
 */
function narrowSection(section, query) {
  const matches = [];
  for (const item of section.querySelectorAll(SEARCHED_ITEMS)) {
    const names = [...item.querySelectorAll(SEARCHED_NAMES)].map((name) => name.textContent);
    const isMatch = matchesAll(names.join(" "), query);
    item.toggleAttribute("hidden", !isMatch);
    if (isMatch) matches.push(item);
  }
  section.toggleAttribute("hidden", query.trim() !== "" && matches.length === 0);
  return matches;
}

/**
 * What the reader had unfolded stays so after the search.
 * @param {HTMLDetailsElement} fold
 * @param {boolean} searching
 */
function unfoldForSearch(fold, searching) {
  if (searching && !fold.open) fold.classList.add(UNFOLDED_FOR_SEARCH);
  if (fold.classList.contains(UNFOLDED_FOR_SEARCH)) fold.open = searching;
  if (!searching) fold.classList.remove(UNFOLDED_FOR_SEARCH);
}

/**
 * @param {Element[]} matches
 * @param {string} query
 */
function describeMatches(matches, query) {
  if (matches.length === 0) return `No chart or row on this page has “${query}” in its name.`;
  const charts = matches.filter((item) => item.matches("figure")).length;
  const rows = matches.length - charts;
  const counts = [];
  if (charts > 0) counts.push(charts === 1 ? "1 chart" : `${charts} charts`);
  if (rows > 0) counts.push(rows === 1 ? "1 row" : `${rows} rows`);
  return `Only what matches “${query}” is shown: ${counts.join(" and ")}.`;
}

/** @type {Map<HTMLElement, RunSearch>} */
const runSearches = new Map();

onAddress((page) => {
  if (!page.querySelector(".contents")) return;
  const search = runSearches.get(page) ?? new RunSearch(page);
  runSearches.set(page, search);
  search.show();
});
