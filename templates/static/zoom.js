// Drag across one chart to zoom all of the page's charts; double-click to reset.

const LEAST_DRAG_PIXELS = 6;

function attachZoom(chart) {
  const { host, board } = chart;
  const selection = element("div", "selection");
  let start = null;
  const dragged = (event) => [start, plotPoint(chart, event).x].sort((a, b) => a - b);
  const stop = () => {
    start = null;
    selection.remove();
  };
  host.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !chart.view) return;
    start = plotPoint(chart, event).x;
    host.setPointerCapture(event.pointerId);
  });
  host.addEventListener("pointermove", (event) => {
    if (start === null) return;
    const [left, right] = dragged(event);
    placeOverlay(chart, selection, left, right - left);
  });
  host.addEventListener("pointerup", (event) => {
    if (start === null) return;
    const [left, right] = dragged(event);
    stop();
    if (right - left >= LEAST_DRAG_PIXELS) board.set({ zoom: [left, right].map(chart.view.scale("x").invert) });
  });
  host.addEventListener("pointercancel", stop);
  host.addEventListener("dblclick", () => board.set({ zoom: null }));
}
