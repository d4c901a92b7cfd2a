// @ts-check
// The reader's place on the page is kept with each step of the history. The browser's own restoring goes astray
// when a step shows another page of the same file.

// Safari refuses more than about three changes of the history a second.
const PLACE_DELAY_MS = 400;
let placeTimer = 0;
// Drawing a chart may move the page by a line or two of its key.
const SAME_PLACE_PIXELS = 60;

// What the place is measured from. The page's height cannot serve: it changes as charts and samples are drawn.
const LANDMARKS = "h1, h2, figure, summary, .finding";

/**
 * @typedef {object} Place
 * @property {number} scroll For a page on which the landmark is not to be seen.
 * @property {number} landmark Its position among those of the page.
 * @property {number} top Of the landmark, in the window.
 * @property {boolean[]} unfolded For each `details` of the page.
 * @property {number[] | null} focus The position of each child, from the page down to what has the focus.
 * @property {{view: string, pressed: number[]}} [samples] The viewer's buttons for more, in the order of pressing.
 */

/** @returns {Place} */
function currentPlace() {
  const page = currentPage();
  const tops = [...page.querySelectorAll(LANDMARKS)].map(topOf);
  const distances = tops.map(Math.abs);
  const landmark = distances.indexOf(Math.min(...distances));
  return {
    scroll: scrollY,
    landmark,
    top: tops[landmark],
    unfolded: [...page.querySelectorAll("details")].map((details) => details.open),
    focus: pathFrom(page, document.activeElement),
    samples: history.state?.samples,
  };
}

/**
 * Infinite for what is hidden or folded away.
 * @param {Element | undefined} landmark
 */
function topOf(landmark) {
  if (!landmark?.getClientRects().length || landmark.closest("details:not([open]) > :not(summary)")) return Infinity;
  return landmark.getBoundingClientRect().top;
}

/**
 * @param {Element} page
 * @param {Element | null} inner
 */
function pathFrom(page, inner) {
  if (!page.contains(inner)) return null;
  const path = [];
  for (let at = inner; at?.parentElement && at !== page; at = at.parentElement) {
    path.unshift([...at.parentElement.children].indexOf(at));
  }
  return path;
}

/** @param {Partial<Place>} [more] */
function keepPlace(more) {
  clearTimeout(placeTimer);
  // The paper's layout is not the reader's.
  if (document.documentElement.classList.contains("paper")) return;
  history.replaceState({ ...currentPlace(), ...more }, "");
}

function rememberPlace() {
  keepPlace();
}

/** @returns {boolean} False at a step where the reader has not been yet. */
function restorePlace() {
  clearTimeout(placeTimer);
  /** @type {Place | null} */
  const place = history.state;
  if (!place?.unfolded) return false;
  const page = currentPage();
  page.querySelectorAll("details").forEach((details, at) => {
    details.open = place.unfolded[at] ?? details.open;
  });
  const shift = topOf(page.querySelectorAll(LANDMARKS)[place.landmark]) - place.top;
  const scroll = place.scroll > 0 && Number.isFinite(shift) ? scrollY + shift : place.scroll;
  // Samples arrive later, and until then the page may be too short.
  document.documentElement.style.minHeight = `${scroll + innerHeight}px`;
  scrollTo(0, scroll);
  /** @type {Element | undefined} */
  let focused = page;
  for (const position of place.focus ?? []) focused = focused?.children[position];
  if (place.focus && focused instanceof HTMLElement) focusWithoutScrolling(focused);
  return true;
}

function isAtKeptPlace() {
  /** @type {Place | null} */
  const place = history.state;
  if (!place?.unfolded) return false;
  const shift = topOf(currentPage().querySelectorAll(LANDMARKS)[place.landmark]) - place.top;
  return Math.abs(shift) < SAME_PLACE_PIXELS;
}

/** @param {HTMLElement} target */
function focusWithoutScrolling(target) {
  if (target.tabIndex < 0) target.tabIndex = -1;
  target.focus({ preventScroll: true });
}

function leavePlace() {
  rememberPlace();
  document.documentElement.style.minHeight = "";
}

history.scrollRestoration = "manual";
addEventListener("scroll", () => {
  clearTimeout(placeTimer);
  placeTimer = setTimeout(rememberPlace, PLACE_DELAY_MS);
});
// A reload or a link to another file may come before the delay is over.
addEventListener("beforeunload", rememberPlace);
