// @ts-check
// A finding's link goes to the chart that shows it, and zooms the page's charts to its steps.

/**
 * All of a finding's heading leads where its link does.
 * @param {Element} clicked
 */
function findingLinkAt(clicked) {
  return clicked.closest(".finding h3")?.querySelector("a[data-zoom]");
}

/**
 * The zoom is not in `href`, which has to be a plain anchor for readers without JavaScript.
 * @param {HTMLAnchorElement} link
 */
function linkedAddress(link) {
  const address = parseAddress(link.hash);
  if (link.dataset.zoom) address.keys.set("zoom", link.dataset.zoom);
  return address;
}
