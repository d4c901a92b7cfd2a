// @ts-check
// Printing gives all pages of the file, or on request the one in view. Compare is printed only while it is in view.
//
// A browser lays out the paper only after `beforeprint`, too late to draw. So the class `paper` gives the screen
// the paper's measures for a moment, and charts are drawn, and wide things measured, there.

const rootClasses = document.documentElement.classList;
// Text on paper is not set to the pixel as on the screen.
const FIT_MARGIN = 0.98;

/** @type {{scroll: number, title: string} | null} What to go back to. Null unless printing. */
let beforePrinting = null;
/** @type {Map<Element, string>} The links that are switched off while printing, with their addresses. */
const unlinked = new Map();
// The class of a `details` that is open only while printing.
const UNFOLDED = "unfolded-for-paper";

function printedPages() {
  if (rootClasses.contains("one-page")) return [currentPage()];
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".page:not(#compare), .page.current")]);
}

/** `beforeprint` cannot wait for data. One pack at a time leaves room for the charts on screen. */
async function loadForPrinting() {
  for (const page of printedPages()) {
    /** @type {Figure[]} */
    const figures = Object.values(JSON.parse(page.querySelector("script.figures")?.textContent ?? "{}"));
    const names = new Set(figures.flatMap((figure) => figure.lines).map((line) => line.pack));
    // A failure is told when the chart is drawn.
    for (const name of names) await loadPack(name).catch(() => {});
  }
}

/**
 * Paper cannot scroll, so a formula or a table that is wider than its place is made smaller.
 * @param {HTMLElement[]} pages
 */
function fitToPaper(pages) {
  const things = pages.flatMap((page) => /** @type {HTMLElement[]} */ ([...page.querySelectorAll("math, table")]));
  // All are measured before any is changed, or each would cost a layout.
  const shares = things.map((thing) => (FIT_MARGIN * roomFor(thing)) / thing.getBoundingClientRect().width);
  things.forEach((thing, at) => thing.style.setProperty("--fit", String(shares[at] < 1 ? shares[at] : 1)));
}

/** @param {HTMLElement} thing */
function roomFor(thing) {
  let holder = /** @type {HTMLElement} */ (thing.parentElement);
  // Inline elements have no width of their own.
  while (!holder.clientWidth && holder.parentElement) holder = holder.parentElement;
  const { paddingLeft, paddingRight } = getComputedStyle(holder);
  return holder.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight);
}

/** A PDF would spell out a link to another local file, with the folders of whoever printed it. */
function unlinkLocalFiles() {
  for (const link of document.querySelectorAll("a")) {
    const address = link.getAttribute("href") ?? "";
    if (link.protocol !== "file:" || address.startsWith("#")) continue;
    unlinked.set(link, address);
    link.removeAttribute("href");
  }
}

/** @param {HTMLElement[]} pages */
function unfoldAll(pages) {
  for (const details of pages.flatMap((page) => [...page.querySelectorAll("details")])) {
    if (!details.open) details.classList.add(UNFOLDED);
    details.open = true;
  }
}

function layOutForPaper() {
  beforePrinting ??= { scroll: scrollY, title: document.title };
  rootClasses.add("paper");
  const pages = printedPages();
  // The title names the PDF.
  if (pages.length > 1) document.title = pages[0].dataset.title ?? "";
  for (const [page, board] of boards) {
    if (page === currentPage() || !pages.includes(board.page)) continue;
    board.show(DEFAULT_VIEW);
    showWithoutKeys(board.page);
  }
  const printed = pages.map(boardOf);
  unfoldAll(pages);
  unlinkLocalFiles();
  fitToPaper(pages);
  return Promise.all(printed.map((board) => board.drawAll()));
}

function layOutForScreen() {
  if (!beforePrinting) return;
  rootClasses.remove("paper");
  for (const [link, address] of unlinked) link.setAttribute("href", address);
  unlinked.clear();
  for (const details of document.querySelectorAll(`.${UNFOLDED}`)) {
    details.classList.remove(UNFOLDED);
    details.removeAttribute("open");
  }
  document.title = beforePrinting.title;
  scrollTo(0, beforePrinting.scroll);
  beforePrinting = null;
  boardOf(currentPage()).resized();
}

/** @param {boolean} onePage */
async function drawAndPrint(onePage) {
  rootClasses.toggle("one-page", onePage);
  // Under a script's own call to `print`, the microtasks of `beforeprint` would run too late.
  await layOutForPaper();
  print();
  // A sandboxed frame may not print, and then no `afterprint` comes.
  layOutForScreen();
}

addEventListener("beforeprint", layOutForPaper);
addEventListener("afterprint", () => {
  rootClasses.remove("one-page");
  layOutForScreen();
});
for (const button of document.querySelectorAll(".masthead button")) {
  button.addEventListener("click", () => drawAndPrint(button.getAttribute("value") === "page"));
}
// Firefox does not wait for the charts that `beforeprint` draws.
addEventListener("keydown", (event) => {
  if (event.key !== "p" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
  event.preventDefault();
  drawAndPrint(false);
});
