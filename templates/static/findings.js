// A click on a finding zooms the page's charts to its steps, and goes to the chart that shows it.

document.addEventListener("click", (event) => {
  if (event.target.closest("a[data-samples]")) return;
  const link = event.target.closest("a[data-steps]") ?? event.target.closest(".finding h3")?.querySelector("a[data-steps]");
  const figure = link && document.getElementById(link.dataset.figure);
  const chart = figure && boards.get(currentPage()).charts.get(figure);
  if (!chart) return;
  event.preventDefault();
  const [first, last] = link.dataset.steps.split(" ").map(Number);
  const [start, end] = xExtent(resolveLines(chart.figure, "step"));
  const margin = Math.max((last - first) * 0.3, (end - start) * 0.04, 3);
  chart.board.set({ axis: "step", zoom: [Math.max(first - margin, start), Math.min(last + margin, end)] });
  figure.scrollIntoView({ block: "center" });
});
