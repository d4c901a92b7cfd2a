// @ts-check
// Runs before the first paint, so that the single file never flashes all of its pages.

document.documentElement.className = "js";
// Nor the overview, while the page that a link names is still on its way.
if (/^#(run-|compare)/.test(location.hash)) document.documentElement.classList.add("arriving");

// A cache may keep a page for longer than the server keeps the files that it names.
addEventListener("error", ({ target }) => {
  if (!(target instanceof HTMLScriptElement)) return;
  document.getElementById("runcard-outdated")?.removeAttribute("hidden");
  if (target.getAttribute("src")?.startsWith("assets/")) document.documentElement.className = "";
}, true);
