// @ts-check
// Show what the address names, and follow links. A site has one page per file; the single file has all.

// In pixels, between the controls and what a link leads to.
const UNDER_BAR = 8;

/** @type {Map<Element, Board>} */
const boards = new Map();
/** @type {Explorer | undefined} */
let explorer;

/** @param {HTMLElement} page */
function boardOf(page) {
  const board = boards.get(page) ?? new Board(page);
  boards.set(page, board);
  return board;
}

/** @param {Address} address */
function targetOf({ place }) {
  try {
    return document.getElementById(decodeURIComponent(place));
  } catch {
    // A mistyped address, with a stray "%".
    return null;
  }
}

/** @param {Address} address */
function pageOf(address) {
  return /** @type {HTMLElement} */ (targetOf(address)?.closest(".page") ?? document.querySelector(".page"));
}

function showAddress() {
  const page = pageOf(currentAddress());
  if (page !== currentPage()) {
    currentPage().classList.remove("current");
    page.classList.add("current");
  }
  document.title = page.dataset.title ?? "";
  const board = boardOf(page);
  board.restore();
  if (page.id === "compare") {
    explorer ??= new Explorer(board);
    explorer.restore();
  }
  for (const listener of addressListeners) listener(page);
  // The address sets the controls. With autocomplete, a browser would put older values into them after Back.
  for (const control of page.querySelectorAll("input, select")) control.setAttribute("autocomplete", "off");
}

/**
 * Takes the eye and the keyboard there.
 * @param {HTMLElement} target
 */
function goTo(target) {
  for (let fold = target.closest("details"); fold; fold = fold.parentElement?.closest("details") ?? null) {
    fold.open = true;
  }
  const plot = target.matches("figure.chart") ? target.querySelector(".plot") : null;
  if (target === currentPage()) scrollTo(0, 0);
  else target.scrollIntoView({ block: plot ? "center" : "start" });
  // On a narrow screen the controls, which stick to the top, take several lines.
  const bar = currentPage().querySelector(".controls")?.getBoundingClientRect();
  const { top } = target.getBoundingClientRect();
  if (bar && target !== currentPage() && bar.top <= top && top < bar.bottom) scrollBy(0, top - bar.bottom - UNDER_BAR);
  focusWithoutScrolling(plot instanceof HTMLElement ? plot : target);
}

/**
 * A step in the history. Within a page, the keys that the link does not set are kept.
 * @param {Address} link
 */
function follow(link) {
  const staying = pageOf(link) === currentPage();
  const address = { place: link.place, keys: staying ? keysAfter(link.keys) : link.keys };
  recordAddress(address, addressText(address) !== location.hash);
  showAddress();
  const target = targetOf(link) ?? currentPage();
  if (target.closest("[hidden]")) {
    // A search or a filter hides it.
    const kept = [...address.keys].filter(([key]) => key in DEFAULT_VIEW || link.keys.has(key));
    recordAddress({ place: link.place, keys: new URLSearchParams(kept) }, false);
    showAddress();
  }
  goTo(target);
  rememberPlace();
}

/** @param {URLSearchParams} given A link's keys. */
function keysAfter(given) {
  const { keys } = currentAddress();
  for (const family of [ZOOM_KEYS, SAMPLE_KEYS]) {
    if (!family.some((key) => given.has(key))) continue;
    for (const key of family) keys.delete(key);
  }
  for (const [key, value] of given) keys.set(key, value);
  return keys;
}

/**
 * The browser cannot be left to follow a link in this file: in a `srcdoc` frame it would load the host's page.
 * @param {MouseEvent} event
 */
function followClick(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const clicked = /** @type {Element} */ (event.target);
  const link = clicked.closest("a[href]") ?? findingLinkAt(clicked);
  if (!(link instanceof HTMLAnchorElement)) return;
  const address = linkedAddress(link);
  const file = link.href.split("#")[0];
  const inThisFile = link.getAttribute("href")?.startsWith("#") || file === location.href.split("#")[0];
  if (inThisFile) {
    event.preventDefault();
    follow(address);
  } else if (link.dataset.zoom) {
    event.preventDefault();
    location.assign(file + addressText(address));
  }
}

/**
 * After opening, Back, Forward, or an edit of the address.
 * @param {boolean} opening
 */
function arrive(opening) {
  showAddress();
  if (restorePlace()) {
    if (!opening && !currentPage().contains(document.activeElement)) focusWithoutScrolling(currentPage());
    return;
  }
  const target = targetOf(currentAddress()) ?? currentPage();
  if (!opening || target !== currentPage()) goTo(target);
  rememberPlace();
}

addEventListener("click", followClick);
addEventListener("popstate", () => arrive(false));
