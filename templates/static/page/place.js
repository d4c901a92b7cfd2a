// @ts-check
// The reader's place on the page is kept with each step of the history. The browser's own restoring goes astray
// when a step shows another page of the same file.

// Safari refuses more than about three changes of the history a second.
const PLACE_DELAY_MS = 400;
let placeTimer = 0;

function rememberPlace() {
  clearTimeout(placeTimer);
  history.replaceState({ scroll: scrollY }, "");
}

/** @returns {boolean} False at a step where the reader has not been yet. */
function restorePlace() {
  clearTimeout(placeTimer);
  const scroll = history.state?.scroll;
  if (typeof scroll !== "number") return false;
  // Samples arrive later, and until then the page may be too short.
  document.documentElement.style.minHeight = `${scroll + innerHeight}px`;
  scrollTo(0, scroll);
  return true;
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
