// @ts-check
// The address holds the view: `#PLACE?key=value&...`, where PLACE is the id of a page or of something on it.
//
// A script reads its keys in a listener given to `onAddress`, and writes them with `setAddress`. Only the router and
// `place.js` also touch `history`. Plain links need no care: one that stays on its page keeps the keys.
// The keys of a page share one namespace. These are taken:
//   any page   smoothing, scale, axis, zoom
//   overview   filter, only, sort (its table of runs)
//   Compare    runs, filter, sort, at, metric, by
//   a run      find; set, step, search, within, filter, prompt, beside (its samples)

/** @typedef {{place: string, keys: URLSearchParams}} Address */

/** @type {((page: HTMLElement) => void)[]} */
const addressListeners = [];
let ignoringKeys = false;

/**
 * @param {string} fragment With its "#", or empty.
 * @returns {Address}
 */
function parseAddress(fragment) {
  const [place, ...query] = fragment.slice(1).split("?");
  return { place, keys: new URLSearchParams(query.join("?")) };
}

/** @param {Address} address */
function addressText({ place, keys }) {
  // Lists are joined by "~", which needs no escape.
  const query = String(keys).replaceAll("%7E", "~");
  return query ? `#${place}?${query}` : `#${place}`;
}

function currentAddress() {
  return parseAddress(location.hash);
}

function currentPage() {
  return /** @type {HTMLElement} */ (document.querySelector(".page.current"));
}

/**
 * @param {string} key
 * @returns {string | null} Null if the address does not have the key.
 */
function addressValue(key) {
  return ignoringKeys ? null : currentAddress().keys.get(key);
}

/**
 * Changes some keys of the page in view, and leaves the rest. No listener is called.
 * @param {Record<string, string | null>} changes Null removes a key: give it for a default.
 * @param {{step?: boolean, place?: string}} [options] With `step`, Back undoes the change.
 */
function setAddress(changes, { step = false, place = "" } = {}) {
  const address = currentAddress();
  const before = addressText(address);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) address.keys.delete(key);
    else address.keys.set(key, value);
  }
  address.place = place || address.place;
  if (addressText(address) === before) return;
  address.place ||= currentPage().id;
  recordAddress(address, step);
}

/**
 * @param {Address} address
 * @param {boolean} step
 */
function recordAddress(address, step) {
  // In a `srcdoc` frame a bare fragment would be taken as one of the host's page.
  const url = location.href.split("#")[0] + addressText(address);
  if (step) {
    leavePlace();
    history.pushState(currentPlace(), "", url);
  } else {
    history.replaceState(currentPlace(), "", url);
  }
}

/**
 * The listener gets the page in view, on opening and after each link, Back and Forward. It should set its controls
 * and what they show from the address at once, since the reader's place is restored right after.
 * @param {(page: HTMLElement) => void} listener
 */
function onAddress(listener) {
  addressListeners.push(listener);
}

/**
 * Undoes the searches and filters that the reader left on a page that is no longer in view.
 * @param {HTMLElement} page
 */
function showWithoutKeys(page) {
  ignoringKeys = true;
  try {
    for (const listener of addressListeners) listener(page);
  } finally {
    ignoringKeys = false;
  }
}
