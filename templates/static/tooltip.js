// The logged values under the pointer.

const MOST_TOOLTIP_ROWS = 8;
const tooltip = element("div", "tooltip");
tooltip.hidden = true;
tooltip.setAttribute("role", "tooltip");
document.body.append(tooltip);
addEventListener("scroll", () => (tooltip.hidden = true), { passive: true });

// The pointer's place in the plotting area, in pixels.
function plotPoint(chart, event) {
  const box = chart.host.getBoundingClientRect();
  const [left, top] = plotOrigin(chart.view);
  const x = Math.min(Math.max(event.clientX - box.left - left, 0), chart.view.width());
  return { x, y: event.clientY - box.top - top };
}

function plotOrigin(view) {
  return [view.origin()[0] + view.padding().left, view.origin()[1] + view.padding().top];
}

function placeOverlay(chart, overlay, x, width) {
  const [left, top] = plotOrigin(chart.view);
  Object.assign(overlay.style, { left: `${left + x}px`, top: `${top}px`, height: `${chart.view.height()}px` });
  if (width !== undefined) overlay.style.width = `${width}px`;
  chart.host.append(overlay);
}

function nearestPoint(line, x) {
  const [steps, values] = line.curve.raw;
  let best = null;
  const consider = (step, value) => {
    const away = Math.abs(line.toX(step) - x);
    if (!best || away < best.away) best = { line, step, value, away };
  };
  steps.forEach((step, i) => consider(step, values[i] * line.factor));
  line.curve.gaps.forEach((step) => consider(step, NaN));
  return best;
}

function showTooltip(event, ...content) {
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const { width, height } = tooltip.getBoundingClientRect();
  const left = event.clientX + 16 + width < innerWidth ? event.clientX + 16 : event.clientX - width - 16;
  tooltip.style.left = `${Math.max(4, left)}px`;
  tooltip.style.top = `${Math.max(4, Math.min(event.clientY + 12, innerHeight - height - 4))}px`;
}

function attachTooltip(chart) {
  const cursor = element("div", "cursor");
  chart.host.addEventListener("pointermove", (event) => {
    if (!chart.view) return;
    const pointer = plotPoint(chart, event);
    const [xScale, yScale] = [chart.view.scale("x"), chart.view.scale("y")];
    const points = chart.lines.map((line) => nearestPoint(line, xScale.invert(pointer.x))).filter(Boolean);
    const distance = (point) => 4 * Math.abs(xScale(point.line.toX(point.step)) - pointer.x) + (Math.abs(yScale(point.value) - pointer.y) || 0) / 4;
    const nearest = [...points].sort((a, b) => distance(a) - distance(b)).slice(0, MOST_TOOLTIP_ROWS);
    if (!nearest.length) return;
    const [{ line, step }] = nearest;
    const { axis } = chart.board.state;
    const stepText = (at) => `${chart.figure.xTitle ?? "Step"} ${at.toLocaleString("en-US")}`;
    showTooltip(
      event,
      element("b", "", stepText(step) + (axis === "step" ? "" : ` · ${axis} ${formatNumber(line.toX(step))}`)),
      ...points.filter((point) => nearest.includes(point)).map((point) =>
        element("div", "", swatch(point.line), point.line.label + (point.step === step ? "" : ` (${stepText(point.step).toLowerCase()})`),
          element("b", "", formatNumber(point.value)))),
    );
    placeOverlay(chart, cursor, xScale(line.toX(step)));
    highlight(chart.board, chart.overlaid ? line.label : null);
  });
  chart.host.addEventListener("pointerleave", () => {
    tooltip.hidden = true;
    cursor.remove();
    highlight(chart.board, null);
  });
}
