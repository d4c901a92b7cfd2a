// Show the page that the URL's fragment names. A site has one page per file; the single file has all.

const boards = new Map();

function route() {
  const target = document.getElementById(location.hash.slice(1).split("?")[0]);
  const page = target?.closest(".page") ?? document.querySelector(".page");
  if (page !== currentPage()) {
    currentPage().classList.remove("current");
    page.classList.add("current");
    if (target && target !== page) target.scrollIntoView();
  }
  if (target === page && !location.hash.includes("?")) requestAnimationFrame(() => scrollTo(0, 0));
  document.title = page.dataset.title;
  if (!boards.has(page)) boards.set(page, new Board(page));
  if (page.id === "compare") (boards.get(page).explorer ??= new Explorer(boards.get(page))).restore();
  showSamples(page);
  for (const listener of addressListeners) listener(page);
}

addEventListener("hashchange", route);
addEventListener("beforeprint", () => boards.get(currentPage()).drawAll());
route();
